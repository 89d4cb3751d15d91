// What the layer checks before the host waits in the driver.
#pragma once

#include "layer/opencl/objects.hpp"

namespace gpumock::layer::opencl {

// Flushes their queues, and raises `unflushed-wait`. While a user event holds them up, it waits
// here, without the lock, and fails after a `deadlock`.
Result<> begin_wait(std::span<const Ref<Task>> tasks);

// For a blocking command that has yet to be enqueued.
void begin_wait_on(Queue& queue, const Tasks& waits_for);
bool is_behind_gate(const Queue& queue, const Tasks& waits_for);

}  // namespace gpumock::layer::opencl
