// The commands that can be both enqueued and recorded. Each function checks its parameters as the
// clEnqueue* function specifies, and changes nothing.
#pragma once

#include "core/sim/command.hpp"
#include "mock_opencl/objects/queue.hpp"

namespace gpumock::opencl {

// One side of a rectangular transfer.
struct Rectangle {
  const size_t* origin;
  size_t row_pitch;
  size_t slice_pitch;
};

Result<core::Command> copy_buffer_command(const Queue& queue, cl_mem source_handle,
                                          cl_mem destination_handle, size_t source_offset,
                                          size_t destination_offset, size_t size);
Result<core::Command> copy_rectangle_command(const Queue& queue, cl_mem source_handle,
                                             cl_mem destination_handle, const Rectangle& from,
                                             const Rectangle& to, const size_t* region);
Result<core::Command> fill_buffer_command(const Queue& queue, cl_mem handle, const void* pattern,
                                          size_t pattern_size, size_t offset, size_t size);

Result<core::Command> copy_image_command(const Queue& queue, cl_mem source_handle,
                                         cl_mem destination_handle, const size_t* source_origin,
                                         const size_t* destination_origin, const size_t* region);
Result<core::Command> image_to_buffer_command(const Queue& queue, cl_mem image_handle,
                                              cl_mem buffer_handle, const size_t* origin,
                                              const size_t* region, size_t offset);
Result<core::Command> buffer_to_image_command(const Queue& queue, cl_mem buffer_handle,
                                              cl_mem image_handle, size_t offset,
                                              const size_t* origin, const size_t* region);
Result<core::Command> fill_image_command(const Queue& queue, cl_mem handle, const void* color,
                                         const size_t* origin, const size_t* region);

// For SVM, USM and the application's own memory.
Result<core::Command> copy_pointer_command(const Queue& queue, void* destination,
                                           const void* source, size_t size);
Result<core::Command> fill_pointer_command(const Queue& queue, void* pointer, const Role& role,
                                           const void* pattern, size_t pattern_size, size_t size);

Result<core::Command> launch_command(const Queue& queue, cl_kernel handle, cl_uint dimensions,
                                     const size_t* offset, const size_t* global,
                                     const size_t* local);

}  // namespace gpumock::opencl
