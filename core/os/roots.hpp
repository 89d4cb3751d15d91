// Where the application's own pointers start: its statics, thread-local variables and live frames.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/os/process_memory.hpp"

namespace gpumock::core {

// This thread as it was when it made a call that has not returned yet.
struct CallerState {
  std::uintptr_t stack_pointer = 0;  // 0 if it is not known
  std::vector<std::uintptr_t> registers;
};

// Nothing if this thread is not inside that function.
std::optional<CallerState> caller_of(const void* function);

// Those of gpumock, of loaders and of the system's libraries are left out, as is the part of this
// thread's stack below `caller`. It needs the machine's lock.
std::vector<MemorySpan> application_roots(const CallerState& caller, const WritableMemory& memory);

}  // namespace gpumock::core
