// Tasks and their dependencies in the trace.
#pragma once

namespace gpumock::core {

class Task;

// Call this as the task finishes, while it still has its needs().
void trace_task(Task& task);

}  // namespace gpumock::core
