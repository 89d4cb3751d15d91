// Every copy is put in the form of a CUDA_MEMCPY3D, which is also how a graph's node shows it.
#pragma once

#include "core/streams/work.hpp"
#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

struct CopySide {
  CUmemorytype type;
  CUdeviceptr address;
  CUarray array = nullptr;
  size_t offset = 0;  // into the array's first row
};

CUDA_MEMCPY3D linear_copy(CopySide destination, CopySide source, size_t size);

// Its details are the CUDA_MEMCPY3D.
Result<core::Work> copy_node_work(const CUDA_MEMCPY3D& parameters);

// On the default stream, and waiting for it where the real driver does.
Result<> copy_now(const CUDA_MEMCPY3D& parameters);
// Captured, or enqueued with the real driver's rules for pageable memory.
Result<> copy_on_stream(const CUDA_MEMCPY3D& parameters, CUstream handle,
                        bool can_be_captured = true);

}  // namespace gpumock::cuda
