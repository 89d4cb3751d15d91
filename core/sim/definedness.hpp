// What commands do to undefined bytes, and the `uninitialized-read` when the host gets a result
// that was derived from them. The engine sees to its kernels' own reads and writes.
#pragma once

#include <optional>

#include "core/sim/kernel_runner.hpp"

namespace gpumock::core {

// Once the command has run. It adds to the result's mishaps.
void follow_undefined_bytes(const Command& command, RunResult& result);
void follow_undefined_bytes(const Copy& copy);

// For the end of a launch that has written to memory which the host can reach.
std::optional<RunResult::Mishap> hand_to_host(Storage& storage, const Object& owner);

}  // namespace gpumock::core
