// Turns a plan's steps into tasks.
#pragma once

#include <string>

#include "core/commands/task.hpp"
#include "core/graphs/plan.hpp"

namespace gpumock::core {

// Returns the tasks that end it. Only `after` and the plan's edges order them, not the queue.
// Every object that a step uses is checked again; a step that uses a dead one is reported as a node
// of `where`, and does not run.
Tasks replay(const Plan& plan, Queue& queue, const Tasks& after, std::string where);

}  // namespace gpumock::core
