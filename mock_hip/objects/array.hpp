// Arrays, textures and surfaces as handles. The objects themselves are shared with CUDA.
#pragma once

#include "cuda_hip/texture.hpp"
#include "mock_hip/objects/device.hpp"

namespace gpumock::hip {

using cuda_hip::Array;

inline constexpr cuda_hip::ArrayKinds array_kinds{{"hipArray_t", "freed"},
                                                  {"hipMipmappedArray_t", "freed"}};
inline constexpr core::Kind texture_kind{"hipTextureObject_t", "destroyed"};
inline constexpr core::Kind surface_kind{"hipSurfaceObject_t", "destroyed"};

inline Result<Array&> lookup_array(hipArray_const_t handle, const Role& role = "array",
                                   hipError_t code = hipErrorInvalidHandle) {
  return static_cast<Array&>(TRY(core::lookup(handle, array_kinds.array, code, role)));
}

inline Result<> require_images() {
  REQUIRE(limit(hipDeviceAttributeImageSupport) != 0, hipErrorNotSupported,
          "the device has no images");
  return {};
}

template <typename Handle>
Result<> give_handle(Handle* output, const core::Object& object) {
  return give(output, static_cast<Handle>(const_cast<void*>(object.address())));
}

}  // namespace gpumock::hip
