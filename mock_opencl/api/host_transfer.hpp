// The host's side of reading or writing a buffer, an image or a variable.
#pragma once

#include "mock_opencl/api/submission.hpp"
#include "mock_opencl/objects/memory.hpp"

namespace gpumock::opencl {

enum class Direction { to_host, to_device };

struct HostTransfer {
  cl_command_type type;
  Direction direction;
  cl_bool blocking;
  const void* pointer;

  // `host_layout` has the offset from the pointer, and the pitches.
  Result<> submit(Submission& submission, const Memory& memory, const core::Place& device,
                  const core::Place& host_layout, const core::Extent& extent) const;
  // For bytes that are no memory object's.
  Result<> submit(Submission& submission, const core::Place& device, const core::Place& host_layout,
                  const core::Extent& extent) const;
};

}  // namespace gpumock::opencl
