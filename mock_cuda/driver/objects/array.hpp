// Arrays, textures and surfaces as handles. The objects themselves are shared with HIP.
#pragma once

#include "cuda_hip/texture.hpp"
#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

using cuda_hip::Array;

inline constexpr cuda_hip::ArrayKinds array_kinds{{"CUarray", "destroyed"},
                                                  {"CUmipmappedArray", "destroyed"}};
inline constexpr core::Kind texture_kind{"CUtexObject", "destroyed"};
inline constexpr core::Kind surface_kind{"CUsurfObject", "destroyed"};

inline Result<Array&> lookup_array(CUarray handle, const Role& role = "hArray",
                                   CUresult code = CUDA_ERROR_INVALID_HANDLE) {
  return static_cast<Array&>(TRY(core::lookup(handle, array_kinds.array, code, role)));
}

}  // namespace gpumock::cuda
