#pragma once

#include <atomic>

namespace gpumock::core {

template <typename T>
[[gnu::noinline]] T& make_immortal(std::atomic<T*>& published) {
  static T& instance = *new T();
  published.store(&instance, std::memory_order_release);
  return instance;
}

// The process's one T, made on first use and never destroyed: applications call drivers from
// static destructors, and leaks are checked later still.
template <typename T>
[[gnu::always_inline]] inline T& immortal() {
  static constinit std::atomic<T*> published = nullptr;
  T* instance = published.load(std::memory_order_acquire);
  return instance ? *instance : make_immortal(published);
}

}  // namespace gpumock::core
