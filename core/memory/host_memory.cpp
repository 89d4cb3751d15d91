#include "core/memory/host_memory.hpp"

#include <pthread.h>

#include <atomic>
#include <csetjmp>
#include <cstdint>

#include "core/findings/reject.hpp"
#include "core/memory/storage.hpp"
#include "core/process/sanitizers.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// The default model may allocate on first use, which a signal handler must not.
[[gnu::tls_model("initial-exec")]] thread_local sigjmp_buf* guard_exit = nullptr;

// The byte may be in use by another thread, or beyond the end of a heap block: only whether its
// page is mapped is of interest.
__attribute__((no_sanitize("address", "thread"))) char touch(std::uintptr_t address) {
  return *reinterpret_cast<const volatile char*>(address);
}

// Most arguments point into the caller's frames, which need no touch.
class ThreadStack {
 public:
  bool has_in_use(const void* address, std::size_t size) const {
    const auto frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    const auto start = reinterpret_cast<std::uintptr_t>(address);
    // A frame of a coroutine lies elsewhere.
    return frame >= begin_ && start >= frame && start < end_ && size <= end_ - start;
  }

  void learn_if_worthwhile() {
    if (++misses_ != misses_that_learning_costs) return;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
    void* begin = nullptr;
    std::size_t size = 0;
    pthread_attr_getstack(&attributes, &begin, &size);
    pthread_attr_destroy(&attributes);
    begin_ = reinterpret_cast<std::uintptr_t>(begin);
    end_ = begin_ + size;
  }

 private:
  static constexpr std::uint64_t misses_that_learning_costs = 4096;

  std::uintptr_t begin_ = 0;
  std::uintptr_t end_ = 0;
  std::uint64_t misses_ = 0;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadStack thread_stack;

[[gnu::noinline]] Result<> require_mapped(const void* address, std::size_t size, Code code,
                                          const Role& role) {
  REQUIRE(address, code, "{} is null", role.text());
  thread_stack.learn_if_worthwhile();
  if (is_readable(address, size)) return {};
  return reject(Rule::out_of_bounds, code,
                fmt::format("{} is {}, but the host has no {} there", role.text(), address,
                            counted(size, "byte")));
}

}  // namespace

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

Result<> require_host_range(const void* address, std::size_t size, Code code, const Role& role) {
  if (thread_stack.has_in_use(address, size)) return {};
  return require_mapped(address, size, code, role);
}

Result<std::string> host_string(const char* text, Code code, const Role& role) {
  REQUIRE(text, code, "{} is null", role.text());
  std::size_t length = 0;
  const bool ends = run_guarded([&] {
    while (touch(reinterpret_cast<std::uintptr_t>(text) + length) != '\0') ++length;
  });
  if (ends) return std::string(text, length);
  return reject(Rule::out_of_bounds, code,
                fmt::format("{} is {}, but the host has no string there", role.text(),
                            static_cast<const void*>(text)));
}

}  // namespace gpumock::core
