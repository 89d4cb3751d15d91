// Tasks and their dependencies in the trace.
#pragma once

namespace gpumock::core {

class Task;

// For one that is finishing, and still has its needs.
void trace_task(Task& task);

}  // namespace gpumock::core
