// The `stop-at` option.
#pragma once

#include <atomic>

#include "core/report/finding.hpp"

namespace gpumock::core {

bool is_a_stop(const Finding& finding);

// Breaks into the debugger, which may then continue. With no debugger it aborts. `in_kernel` is
// empty unless the mistake is a kernel's.
void stop_for_debugger(const Frames& in_kernel);

// The engine sets this. It makes a function that traps at once, and that a debugger takes for those
// frames. It returns null if it cannot.
using Breakpoint = void (*)();
extern std::atomic<Breakpoint (*)(const Frames& frames)> make_kernel_breakpoint;

}  // namespace gpumock::core
