// Tracks undefined bytes through commands, and raises `uninitialized-read` when the host fetches a
// result that was derived from them. The engine tracks its own kernels' reads and writes.
#pragma once

#include <optional>

#include "core/sim/kernel_runner.hpp"

namespace gpumock::core {

// Call this after the command has run. It adds any finding to `result.mishaps`.
void follow_undefined_bytes(const Command& command, RunResult& result);
void follow_undefined_bytes(const Copy& copy);

// For the end of a launch that has written to memory which the host can reach.
std::optional<RunResult::Mishap> hand_to_host(Storage& storage, const Object& owner);

}  // namespace gpumock::core
