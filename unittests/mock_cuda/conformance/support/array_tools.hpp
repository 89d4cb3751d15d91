// Builds and describes arrays, and the objects that read them.
#pragma once
#include "support/graph_tools.hpp"

namespace conformance {

constexpr auto U8 = CU_AD_FORMAT_UNSIGNED_INT8;
constexpr auto U32 = CU_AD_FORMAT_UNSIGNED_INT32;
constexpr auto F32 = CU_AD_FORMAT_FLOAT;
constexpr unsigned LAYERED = CUDA_ARRAY3D_LAYERED;
constexpr unsigned SURFACE = CUDA_ARRAY3D_SURFACE_LDST;
constexpr unsigned CUBE = CUDA_ARRAY3D_CUBEMAP;
constexpr unsigned GATHER = CUDA_ARRAY3D_TEXTURE_GATHER;

inline CUarray new_array(size_t width, size_t height = 0, size_t depth = 0, unsigned flags = 0,
                         CUarray_format format = F32, unsigned channels = 1) {
  const CUDA_ARRAY3D_DESCRIPTOR shape{width, height, depth, format, channels, flags};
  CUarray array = nullptr;
  cuArray3DCreate(&array, &shape);
  return array;
}

inline CUmipmappedArray new_mipmap(unsigned levels, size_t width, size_t height = 0,
                                   size_t depth = 0, unsigned flags = 0) {
  const CUDA_ARRAY3D_DESCRIPTOR shape{width, height, depth, F32, 1, flags};
  CUmipmappedArray mipmap = nullptr;
  cuMipmappedArrayCreate(&mipmap, &shape, levels);
  return mipmap;
}

inline CUDA_RESOURCE_DESC resource_of(CUarray array) {
  CUDA_RESOURCE_DESC resource{};
  resource.resType = CU_RESOURCE_TYPE_ARRAY;
  resource.res.array.hArray = array;
  return resource;
}

inline CUtexObject new_texture(const CUDA_RESOURCE_DESC& resource) {
  const CUDA_TEXTURE_DESC sampler{};
  CUtexObject texture = 0;
  cuTexObjectCreate(&texture, &resource, &sampler, nullptr);
  return texture;
}

template <class... Values>
std::string listed(const Values&... values) {
  std::string text;
  ((text += (text.empty() ? "" : " ") + show(values)), ...);
  return text;
}

inline std::string shape_of(CUarray array) {
  CUDA_ARRAY3D_DESCRIPTOR p{};
  const CUresult result = cuArray3DGetDescriptor(&p, array);
  return result != CUDA_SUCCESS
             ? show(result)
             : listed(p.Width, p.Height, p.Depth, p.Format, p.NumChannels, p.Flags);
}

}  // namespace conformance
