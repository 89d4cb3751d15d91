// Raises `deadlock` for a wait that nothing can end.
#pragma once

#include <functional>

#include "core/order/task.hpp"

namespace gpumock::core {

// Sleeps until `is_over()`, and returns true, or until it is certain or the `deadlock-ms` option
// makes it likely that this will never be so. Releases the lock meanwhile.
bool await_unless_stuck(const std::function<bool()>& is_over);

// Names the chain of waits from this unfinished task to what holds it up.
void report_deadlock(const Task& awaited);

// In a forked child, where they do not exist.
void forget_waiting_threads();

}  // namespace gpumock::core
