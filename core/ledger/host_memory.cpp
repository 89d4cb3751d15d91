#include "core/ledger/host_memory.hpp"

#include <pthread.h>

#include <cstdint>

#include "core/ledger/handles.hpp"
#include "core/ledger/reject.hpp"
#include "core/os/lock.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// Most arguments point into the caller's frames, which are known to be mapped without probing.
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
  if (is_readable(address, size)) {
    const HandleSlot* slot = find_handle_in(address, size);
    if (!slot) return {};
    return reject(Rule::invalid_handle, code,
                  fmt::format("{} is the handle of {}, and no memory", role.text(),
                              slot->identity().describe()));
  }
  return reject(Rule::out_of_bounds, code,
                fmt::format("{} is {}, but the host has no {} there", role.text(), address,
                            counted(size, "byte")));
}

}  // namespace

Result<> require_host_range(const void* address, std::size_t size, Code code, const Role& role) {
  if (thread_stack.has_in_use(address, size)) return {};
  return require_mapped(address, size, code, role);
}

Result<std::span<const std::byte>> host_bytes(const void* first, std::size_t size, Code code,
                                              const Role& role) {
  if (!first || !without_lock([&] { return is_readable(first, size); }))
    TRY(require_host_range(first, size, code, role));
  return std::span(static_cast<const std::byte*>(first), size);
}

Result<std::string> host_string(const char* text, Code code, const Role& role) {
  REQUIRE(text, code, "{} is null", role.text());
  if (const auto length = readable_length(text)) return std::string(text, *length);
  return reject(Rule::out_of_bounds, code,
                fmt::format("{} is {}, but the host has no string there", role.text(),
                            static_cast<const void*>(text)));
}

}  // namespace gpumock::core
