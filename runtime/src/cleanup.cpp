#include "cleanup.hpp"

#include <cstdio>
#include <mutex>

#include <gpumock/runtime/error.hpp>

namespace gpumock::rt {
namespace {

struct handler_slot {
  std::mutex mutex;
  cleanup_error_handler handler;
};

handler_slot& the_handler_slot() {
  // Never destroyed, since objects end in static destructors.
  static auto& slot = *new handler_slot;
  return slot;
}

void print_cleanup_error(const char* message) {
  std::fprintf(stderr, "gpumock::rt: while cleaning up: %s\n", message);
}

void report_cleanup_error(const exception& failure) noexcept {
  try {
    handler_slot& slot = the_handler_slot();
    std::unique_lock lock(slot.mutex);
    const cleanup_error_handler handler = slot.handler;
    lock.unlock();
    handler ? handler(failure) : print_cleanup_error(failure.what());
  } catch (...) {
    print_cleanup_error(failure.what());
  }
}

}  // namespace

cleanup_error_handler set_cleanup_error_handler(cleanup_error_handler handler) {
  handler_slot& slot = the_handler_slot();
  const std::lock_guard lock(slot.mutex);
  return std::exchange(slot.handler, std::move(handler));
}

void detail::clean_up(const std::function<void()>& step) noexcept {
  for (const bool is_retry : {false, true}) {
    try {
      return step();
    } catch (const exception& failure) {
      if (!is_retry) report_cleanup_error(failure);
    } catch (const std::exception& failure) {
      if (!is_retry) print_cleanup_error(failure.what());
    }
  }
}

}  // namespace gpumock::rt
