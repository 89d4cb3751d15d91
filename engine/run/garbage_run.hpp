// Finds out which results depend on the undefined bytes that a stretch of a launch has read.
//
// The stretch is run again, on copies of the buffers in which those bytes hold garbage. Any output
// that differs is derived from them. So a value that is discarded, masked or overwritten is never
// reported, however it travels, and kernels need no instrumentation to track values.
#pragma once

#include "engine/run/worker.hpp"

namespace gpumock::engine {

// Call this on the launch's own worker, when it has no group in progress or the launch ends.
void end_stretch(Worker& worker, Setting& setting);

}  // namespace gpumock::engine
