// What the runtime asks the driver about an array.
#pragma once

#include "cuda_hip/channel_format.hpp"
#include "mock_cuda/runtime/cudart.hpp"

namespace gpumock::cudart {

inline CUarray driver_array(cudaArray_const_t array) {
  return reinterpret_cast<CUarray>(const_cast<cudaArray_t>(array));
}

Result<cuda_hip::ArrayShape> shape_of(CUarray array);
// Fails, as unsupported, for the kinds that only block-compressed and video formats have.
Result<> require_modelled(const cudaChannelFormatDesc& channels);
Result<cuda_hip::ElementFormat> format_of(const cudaChannelFormatDesc* channels);

}  // namespace gpumock::cudart
