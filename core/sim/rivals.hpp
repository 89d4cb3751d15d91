// Only running a kernel tells what it touches. So a schedule must not put one off for good if it
// might be in a race: if it is given memory that two commands use with nothing to order them.
#pragma once

#include "core/sim/command.hpp"

namespace gpumock::core {

// For a task that has just been submitted. Returns the kernels that must now run.
Tasks find_rival_kernels(Task& task, const Command& command);
void forget_rivals();

}  // namespace gpumock::core
