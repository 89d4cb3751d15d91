#pragma once

#include <cstdint>

namespace gpumock::core {

// The system's thread ids are reused, and these are not. It needs the machine's lock.
std::uint64_t thread_serial();

}  // namespace gpumock::core
