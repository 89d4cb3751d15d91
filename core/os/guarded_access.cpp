#include "core/os/guarded_access.hpp"

#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <cstdint>
#include <utility>

#include "core/os/sanitizers.hpp"
#include "core/support/checked_math.hpp"

namespace gpumock::core {
namespace {

// The default model may allocate on first use, which a signal handler must not.
[[gnu::tls_model("initial-exec")]] thread_local sigjmp_buf* guard_exit = nullptr;

// The byte may be in use by another thread, or beyond the end of a heap block: only whether its
// page is mapped is of interest.
__attribute__((no_sanitize("address", "thread"))) char touch(std::uintptr_t address) {
  return *reinterpret_cast<const volatile char*>(address);
}

}  // namespace

std::size_t page_size() {
  static const auto size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return size;
}

bool run_guarded(void (*body)(const void*), const void* context) {
  sigjmp_buf exit_point;
  // Saving the signal mask costs a system call, and only ThreadSanitizer's handler changes it.
  if (sigsetjmp(exit_point, has_thread_sanitizer() ? 1 : 0) != 0) return false;
  guard_exit = &exit_point;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  body(context);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  guard_exit = nullptr;
  return true;
}

void leave_guarded_body() {
  if (sigjmp_buf* exit_point = std::exchange(guard_exit, nullptr)) siglongjmp(*exit_point, 1);
}

bool is_readable(const void* address, std::size_t size) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  const std::uintptr_t end = saturating_add(start, size);
  const std::size_t page = page_size();
  return size == 0 || (end != SIZE_MAX && run_guarded([&] {
                         touch(end - 1);
                         for (std::uintptr_t at = start; at < end; at = (at | (page - 1)) + 1)
                           touch(at);
                       }));
}

std::optional<std::size_t> readable_length(const char* text) {
  std::size_t length = 0;
  const bool ends = run_guarded([&] {
    while (touch(reinterpret_cast<std::uintptr_t>(text) + length) != '\0') ++length;
  });
  return ends ? std::optional(length) : std::nullopt;
}

}  // namespace gpumock::core
