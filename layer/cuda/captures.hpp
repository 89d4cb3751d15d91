// Stream capture. The driver decides what breaks a capture, and the layer says where.
#pragma once

#include "layer/cuda/call.hpp"

namespace gpumock::layer::cuda {

// These take a stream's plain handle, and release the lock meanwhile.
bool is_capturing(CUstream stream);
// The current call has just added a node.
void note_captured_node(CUstream stream);

// After a call has failed. Returns whether a capture explains that.
bool report_broken_captures(Code code);
// Those that end with a stream that is destroyed.
void end_captures_on(CUstream stream);

}  // namespace gpumock::layer::cuda
