// Every copy is a CUDA_MEMCPY3D to the driver. For an empty one, these check nothing.
#pragma once

#include "mock_cuda/runtime/cudart.hpp"

namespace gpumock::cudart {

Result<CUDA_MEMCPY3D> box_copy(const cudaMemcpy3DParms* parameters);
Result<CUDA_MEMCPY3D> linear_copy(void* destination, const void* source, size_t size,
                                  cudaMemcpyKind kind);
// These do check the symbol.
Result<CUDA_MEMCPY3D> copy_to_symbol(const void* symbol, const void* source, size_t size,
                                     size_t offset, cudaMemcpyKind kind);
Result<CUDA_MEMCPY3D> copy_from_symbol(void* destination, const void* symbol, size_t size,
                                       size_t offset, cudaMemcpyKind kind);

cudaMemcpy3DParms runtime_form(const CUDA_MEMCPY3D& p);

}  // namespace gpumock::cudart
