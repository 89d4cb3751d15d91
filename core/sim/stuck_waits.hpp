// Tells a wait that nothing can end from one that is only long.
#pragma once

#include <span>

#include "core/order/task.hpp"

namespace gpumock::core {

// Drops those at the front that have finished, and returns whether all have.
bool drop_finished(std::span<const Ref<Task>>& tasks);

// Sleeps until all have finished, and returns null. Returns the first that has not, once the wait
// is certain never to end, or has made no progress for as long as the `deadlock-ms` option allows.
// Releases the lock meanwhile.
const Task* await_unless_stuck(std::span<const Ref<Task>> tasks);

// Whether the application has another thread that is not itself inside await_unless_stuck().
bool has_other_threads();

// Call this in a forked child, which has none of the parent's other threads.
void forget_waiting_threads();

}  // namespace gpumock::core
