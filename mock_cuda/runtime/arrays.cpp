#include "mock_cuda/runtime/arrays.hpp"

#include "mock_cuda/runtime/abi/entry_points.hpp"

namespace gpumock::cudart {
namespace {

// An allocator clears its output once it has a format.
template <typename Handle>
Result<CUDA_ARRAY3D_DESCRIPTOR> describe_array(Handle* output,
                                               const cudaChannelFormatDesc* channels,
                                               const cudaExtent& size, unsigned flags) {
  TRY(given(channels, "desc"));
  TRY(give(output, nullptr, "array"));
  return std::bit_cast<CUDA_ARRAY3D_DESCRIPTOR>(
      cuda_hip::ArrayShape{size.width, size.height, size.depth, TRY(format_of(channels)), flags});
}

}  // namespace

Result<cuda_hip::ArrayShape> shape_of(CUarray array) {
  return std::bit_cast<cuda_hip::ArrayShape>(TRY(ask(&Driver::cuArray3DGetDescriptor, array)));
}

Result<> require_modelled(const cudaChannelFormatDesc& channels) {
  const int kind = number(channels.f);
  if (kind == cudaChannelFormatKindNV12 || (kind >= cudaChannelFormatKindUnsignedBlockCompressed1 &&
                                            kind <= cudaChannelFormatKindUnsignedNormalized1010102))
    return core::unsupported(cudaErrorNotSupported, "block-compressed, packed and video formats");
  return {};
}

Result<cuda_hip::ElementFormat> format_of(const cudaChannelFormatDesc* channels) {
  TRY(require_modelled(TRY(given(channels, "desc"))));
  return cuda_hip::element_format(*channels, cudaErrorInvalidChannelDescriptor);
}

Result<> malloc_3d_array(cudaArray_t* output, const cudaChannelFormatDesc* channels,
                         cudaExtent size, unsigned flags) {
  const auto descriptor = TRY(describe_array(output, channels, size, flags));
  return driver(&Driver::cuArray3DCreate, output, &descriptor);
}

Result<> malloc_array(cudaArray_t* output, const cudaChannelFormatDesc* channels, size_t width,
                      size_t height, unsigned flags) {
  return malloc_3d_array(output, channels, {width, height, 0}, flags);
}

Result<> malloc_mipmapped_array(cudaMipmappedArray_t* output, const cudaChannelFormatDesc* channels,
                                cudaExtent size, unsigned levels, unsigned flags) {
  const auto descriptor = TRY(describe_array(output, channels, size, flags));
  return driver(&Driver::cuMipmappedArrayCreate, output, &descriptor, levels);
}

Result<> free_array(cudaArray_t array) {
  return array ? driver(&Driver::cuArrayDestroy, array) : Result<>{};
}

Result<> free_mipmapped_array(cudaMipmappedArray_t array) {
  return array ? driver(&Driver::cuMipmappedArrayDestroy, array) : Result<>{};
}

Result<> array_get_info(cudaChannelFormatDesc* channels, cudaExtent* size, unsigned* flags,
                        cudaArray_t array) {
  const cuda_hip::ArrayShape shape = TRY(shape_of(driver_array(array)));
  if (channels) TRY(give(channels, cuda_hip::channels_of<cudaChannelFormatDesc>(shape.format)));
  if (size) TRY(give(size, {shape.width, shape.height, shape.depth}));
  if (flags) TRY(give(flags, shape.flags));
  return {};
}

Result<> get_channel_desc(cudaChannelFormatDesc* channels, cudaArray_const_t array) {
  TRY(given(channels, "desc"));
  return array_get_info(channels, nullptr, nullptr, const_cast<cudaArray_t>(array));
}

Result<> device_get_texture_1d_linear_max_width(size_t* width,
                                                const cudaChannelFormatDesc* channels, int device) {
  const cuda_hip::ElementFormat format = TRY(format_of(channels));
  return driver(&Driver::cuDeviceGetTexture1DLinearMaxWidth, width, format.number, format.channels,
                device);
}

}  // namespace gpumock::cudart
