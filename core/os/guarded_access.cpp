#include "core/os/guarded_access.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csetjmp>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>
#include <utility>

#include "core/os/sanitizers.hpp"
#include "core/support/checked_math.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t bytes_touched_at_once = std::size_t{512} << 10;
constexpr std::chrono::microseconds time_for_touching{300};

// The default model may allocate on first use, which a signal handler must not.
[[gnu::tls_model("initial-exec")]] thread_local sigjmp_buf* guard_exit = nullptr;

// The byte may be in use by another thread, or beyond the end of a heap block: only whether its
// page is mapped is of interest.
__attribute__((no_sanitize("address", "thread"))) char touch(std::uintptr_t address) {
  return *reinterpret_cast<const volatile char*>(address);
}

bool touch_pages(std::uintptr_t start, std::uintptr_t end) {
  const std::size_t page = page_size();
  return run_guarded([&] {
    touch(end - 1);
    for (std::uintptr_t at = start; at < end; at = (at | (page - 1)) + 1) touch(at);
  });
}

bool is_listed_as_readable(std::uintptr_t start, std::uintptr_t end) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; start < end && std::getline(maps, line);) {
    char* rest = nullptr;
    const std::uintptr_t first = std::strtoull(line.c_str(), &rest, 16);
    const std::uintptr_t last = std::strtoull(rest + 1, &rest, 16);
    if (first <= start && start < last && rest[1] == 'r') start = last;
  }
  return start >= end;
}

// Touching a page that was never used costs a fault, and the caller may hold the machine's lock.
[[gnu::noinline]] bool is_long_range_readable(std::uintptr_t start, std::uintptr_t end) {
  const auto deadline = std::chrono::steady_clock::now() + time_for_touching;
  for (; end - start > bytes_touched_at_once && std::chrono::steady_clock::now() < deadline;
       start += bytes_touched_at_once) {
    if (!touch_pages(start, start + bytes_touched_at_once)) return false;
  }
  const bool is_listed = end - start > bytes_touched_at_once && is_listed_as_readable(start, end);
  return touch_pages(is_listed ? end - 1 : start, end);
}

}  // namespace

std::size_t page_size() {
  static const auto size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return size;
}

bool run_guarded(void (*body)(const void*), const void* context) {
  sigjmp_buf exit_point;
  // However the body is left.
  const struct Restorer {
    sigjmp_buf* outer;
    ~Restorer() { guard_exit = outer; }
  } restorer{guard_exit};
  // Saving the signal mask costs a system call, and only ThreadSanitizer's handler changes it.
  if (sigsetjmp(exit_point, has_thread_sanitizer() ? 1 : 0) != 0) return false;
  guard_exit = &exit_point;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  body(context);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return true;
}

void leave_guarded_body() {
  if (sigjmp_buf* exit_point = std::exchange(guard_exit, nullptr)) siglongjmp(*exit_point, 1);
}

bool is_in_guarded_body() { return guard_exit != nullptr; }

bool is_readable(const void* address, std::size_t size) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  const std::uintptr_t end = saturating_add(start, size);
  if (size == 0 || end == SIZE_MAX) return size == 0;
  return size <= bytes_touched_at_once ? touch_pages(start, end)
                                       : is_long_range_readable(start, end);
}

std::optional<std::size_t> readable_length(const char* text) {
  std::size_t length = 0;
  const bool ends = run_guarded([&] {
    while (touch(reinterpret_cast<std::uintptr_t>(text) + length) != '\0') ++length;
  });
  return ends ? std::optional(length) : std::nullopt;
}

}  // namespace gpumock::core
