// The lock around a submission.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace gpumock::rt::detail {

// A recursive mutex that takes one atomic operation when nobody else wants it. The
// standard ones would be over a third of what the runtime adds to a CUDA replay. In return, nobody
// wakes a waiter: it yields and then naps.
class submit_mutex {
 public:
  bool try_lock() noexcept {
    const std::thread::id self = std::this_thread::get_id();
    std::thread::id owner = owner_.load(std::memory_order_relaxed);
    const bool is_mine =
        owner == self || (owner == std::thread::id() &&
                          owner_.compare_exchange_strong(owner, self, std::memory_order_acquire));
    if (is_mine) ++depth_;
    return is_mine;
  }

  void lock() noexcept {
    if (!try_lock()) wait_for_turn();
  }

  void unlock() noexcept {
    if (--depth_ == 0) owner_.store({}, std::memory_order_release);
  }

 private:
  [[gnu::cold, gnu::noinline]] void wait_for_turn() noexcept {
    for (int yields = 0; yields < 100; ++yields) {
      if (try_lock()) return;
      std::this_thread::yield();
    }
    while (!try_lock()) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }

  std::atomic<std::thread::id> owner_;
  unsigned depth_ = 0;
};

}  // namespace gpumock::rt::detail
