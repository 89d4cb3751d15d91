// Kernels are compiled without debug information, so a debugger that is to stop in one is shown a
// function that has only that: the kernel's frames and lines, and a trap.
#pragma once

#include "core/report/stop.hpp"

namespace gpumock::engine::ir {

core::Breakpoint make_breakpoint(const core::Frames& frames);

}  // namespace gpumock::engine::ir
