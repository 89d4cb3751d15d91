// A kernel's footprint is known only once it has run. So a schedule must not defer a kernel for
// ever if it might be in a race, which is when two unordered commands use memory that it is given.
#pragma once

#include "core/sim/command.hpp"

namespace gpumock::core {

// For a task that has just been submitted. Returns the kernels that must now run.
Tasks find_rival_kernels(Task& task, const Command& command);
void forget_rivals();

}  // namespace gpumock::core
