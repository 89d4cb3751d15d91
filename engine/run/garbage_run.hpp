// Finds out which results depend on the undefined bytes that a stretch of a launch has read.
//
// The stretch is run again, on copies of the buffers in which those bytes hold garbage. Whatever
// comes out differently is derived from them. So a value that is discarded, masked or overwritten
// counts for nothing, by whatever route it goes, and kernels need no code to follow their values.
#pragma once

#include "engine/run/worker.hpp"

namespace gpumock::engine {

// For the launch's own worker, when it has no group under way or the launch ends.
void end_stretch(Worker& worker, Setting& setting);

}  // namespace gpumock::engine
