// A kernel's findings are raised when its launch has ended, and its code has no debug information.
// So a debugger is shown a function that has only the kernel's frames and lines, and a trap.
#pragma once

#include "core/report/stop.hpp"

namespace gpumock::engine::ir {

core::Breakpoint make_breakpoint(const core::Frames& frames);

}  // namespace gpumock::engine::ir
