// Makes the application's libraries call a function of ours in place of one of the C library's, by
// rewriting their tables of imports. Unlike preloading, that works however gpumock was loaded.
#pragma once

#include <cstdint>
#include <span>

namespace gpumock::core {

struct ImportHook {
  const char* name;
  void* replacement;
  void* original;

  template <typename Function>
  static ImportHook of(const char* name, Function* replacement, Function* original) {
    return {name, reinterpret_cast<void*>(replacement), reinterpret_cast<void*>(original)};
  }
};

class ImportHooks {
 public:
  explicit ImportHooks(std::span<const ImportHook> hooks) : hooks_(hooks) {}

  // Applies them to whatever has been loaded since the last call. gpumock's own libraries are left
  // out, so a replacement can call its original. It needs the machine's lock.
  void refresh();

 private:
  std::span<const ImportHook> hooks_;
  std::uint64_t loads_ = 0;
};

}  // namespace gpumock::core
