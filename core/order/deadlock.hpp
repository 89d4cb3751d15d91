// Raises `deadlock` for a wait that nothing can end.
#pragma once

#include "core/order/task.hpp"

namespace gpumock::core {

// Reports the chain of dependencies from the unfinished task `awaited` to whatever blocks it.
void report_deadlock(const Task& awaited, bool has_other_threads);
// The same chain as a note, for a wait that another thread may still end.
void note_long_wait(const Task& awaited);

}  // namespace gpumock::core
