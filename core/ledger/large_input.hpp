// Reading an input that may be huge, such as a module, while other threads go on.
#pragma once

#include "core/ledger/host_memory.hpp"
#include "core/os/lock.hpp"

namespace gpumock::core {

// `work` must not touch the machine. Afterwards, any object that the caller does not keep by a Ref
// may be gone, and any that it does may be dead.
template <typename Work>
auto without_lock(Work work) {
  const MachineUnlock unlock;
  return work();
}

// As host_array(), but it releases the lock while it touches the pages.
inline Result<std::span<const std::byte>> large_host_range(const void* address, std::size_t size,
                                                           Code code, const Role& role) {
  if (!address || !without_lock([&] { return is_readable(address, size); })) {
    TRY(require_host_range(address, size, code, role));
  }
  return std::span(static_cast<const std::byte*>(address), size);
}

}  // namespace gpumock::core
