// Every copy is a CUDA_MEMCPY3D to the driver. For an empty one, these check nothing.
#pragma once

#include <optional>

#include "mock_cuda/runtime/cudart.hpp"

namespace gpumock::cudart {

Result<CUDA_MEMCPY3D> box_copy(const cudaMemcpy3DParms* parameters);
Result<CUDA_MEMCPY3D> linear_copy(void* destination, const void* source, size_t size,
                                  cudaMemcpyKind kind);
Result<CUDA_MEMCPY3D> row_copy(void* destination, size_t destination_pitch, const void* source,
                               size_t source_pitch, size_t width, size_t height,
                               cudaMemcpyKind kind);
// These do check the symbol.
Result<CUDA_MEMCPY3D> copy_to_symbol(const void* symbol, const void* source, size_t size,
                                     size_t offset, cudaMemcpyKind kind);
Result<CUDA_MEMCPY3D> copy_from_symbol(void* destination, const void* symbol, size_t size,
                                       size_t offset, cudaMemcpyKind kind);

Result<cudaMemcpy3DParms> runtime_form(const CUDA_MEMCPY3D& p);

// With no stream, it is the synchronous call. An empty one does not even touch its stream.
Result<> perform(const CUDA_MEMCPY3D& copy, std::optional<cudaStream_t> stream = std::nullopt);

}  // namespace gpumock::cudart
