// Raises `deadlock` for a wait that nothing can end.
#pragma once

#include "core/order/task.hpp"

namespace gpumock::core {

// Names the chain of waits from this unfinished task to what holds it up.
void report_deadlock(const Task& awaited, bool has_other_threads);

}  // namespace gpumock::core
