// The host's waits, which all take a time-out.
#pragma once

#include "core/order/queue.hpp"
#include "mock_level_zero/level_zero.hpp"

namespace gpumock::level_zero {

inline constexpr uint64_t forever = UINT64_MAX;

// A time-out of 0 only asks. Releases the lock meanwhile, so the tasks must be the caller's own.
// Fails with "not ready" when the time is up, and as after a hang if they never end or have failed.
Result<> await(const core::Tasks& tasks, uint64_t timeout_ns);

}  // namespace gpumock::level_zero
