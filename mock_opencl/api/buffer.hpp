#pragma once

#include "core/sim/command.hpp"
#include "mock_opencl/objects/memory.hpp"
#include "mock_opencl/objects/queue.hpp"

namespace gpumock::opencl {

// A buffer, not an image, of the queue's context.
Result<Memory&> lookup_buffer(const Queue& queue, cl_mem handle, const Role& role = "buffer");
Result<core::Place> buffer_range(Memory& buffer, size_t offset, size_t size);

// Checks the pattern of a buffer's or an SVM fill against the range, and copies it.
Result<std::vector<std::byte>> read_fill_pattern(const void* pattern, size_t pattern_size,
                                                 std::uintptr_t start, size_t size);
Result<> require_disjoint(const core::Copy& copy);

}  // namespace gpumock::opencl
