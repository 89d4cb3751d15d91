// Arrays and mipmapped arrays.
#include <bit>

#include "cuda_hip/channel_format.hpp"
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/array.hpp"
#include "mock_hip/objects/memory.hpp"

namespace gpumock::hip {
namespace {

using cuda_hip::ArrayShape;
using cuda_hip::MipmappedArray;

Result<ArrayShape> checked_shape(const HIP_ARRAY3D_DESCRIPTOR* descriptor) {
  TRY(check_unsafe_call());
  TRY(require_images());
  auto shape = std::bit_cast<ArrayShape>(TRY(given(descriptor, "pAllocateArray")));
  REQUIRE_VALID(!shape.has(ArrayShape::cubemap), "HIP has no cubemaps");
  TRY(shape.check());
  const bool is_deep = shape.depth != 0 && !shape.has(ArrayShape::layered);
  const std::array sizes{shape.width, shape.height, shape.depth};
  const std::array limits{
      is_deep             ? hipDeviceAttributeMaxTexture3DWidth
      : shape.height != 0 ? hipDeviceAttributeMaxTexture2DWidth
                          : hipDeviceAttributeMaxTexture1DWidth,
      is_deep ? hipDeviceAttributeMaxTexture3DHeight : hipDeviceAttributeMaxTexture2DHeight,
      hipDeviceAttributeMaxTexture3DDepth};
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    REQUIRE_VALID(std::cmp_less_equal(sizes[axis], limit(limits[axis])),
                  "the size is {} x {} x {}, and {} is more than the device's {}", shape.width,
                  shape.height, shape.depth, sizes[axis], limit(limits[axis]));
  }
  return shape;
}

Result<HIP_ARRAY3D_DESCRIPTOR> descriptor_of(const hipChannelFormatDesc* channels, hipExtent extent,
                                             unsigned flags) {
  const auto format =
      TRY(cuda_hip::element_format(TRY(given(channels, "desc")), hipErrorInvalidValue));
  return std::bit_cast<HIP_ARRAY3D_DESCRIPTOR>(
      ArrayShape{extent.width, extent.height, extent.depth, format, flags});
}

Result<Memory&> allocate_for_array(const core::Kind& kind, size_t size) {
  return allocate(kind, Location::device, size, current_device());
}

Result<> destroy_array(const void* handle, const core::Kind& kind) {
  TRY(check_unsafe_call());
  auto& array = static_cast<cuda_hip::ArrayStorage&>(TRY(core::lookup_for_release(
      handle, kind, handle ? hipErrorContextIsDestroyed : hipErrorInvalidValue, "array")));
  // A level ends with its mipmapped array.
  if (array.is_driver_owned()) return {};
  auto& device = static_cast<Device&>(array.memory().device());
  return array.destroy_after([&] { return device.await_work(); });
}

}  // namespace

Result<> array_3d_create(hipArray_t* output, const HIP_ARRAY3D_DESCRIPTOR* descriptor) {
  const ArrayShape shape = TRY(checked_shape(descriptor));
  TRY(given(output, "array"));
  return give_handle(output,
                     TRY(Array::create(array_kinds, shape, current_device(), allocate_for_array)));
}

Result<> array_create(hipArray_t* output, const HIP_ARRAY_DESCRIPTOR* descriptor) {
  const HIP_ARRAY_DESCRIPTOR& p = TRY(given(descriptor, "pAllocateArray"));
  const auto deep = std::bit_cast<HIP_ARRAY3D_DESCRIPTOR>(
      ArrayShape{p.Width, p.Height, 0, {number(p.Format), p.NumChannels}});
  return array_3d_create(output, &deep);
}

Result<> malloc_3d_array(hipArray_t* output, const hipChannelFormatDesc* channels, hipExtent extent,
                         unsigned flags) {
  const HIP_ARRAY3D_DESCRIPTOR descriptor = TRY(descriptor_of(channels, extent, flags));
  return array_3d_create(output, &descriptor);
}

Result<> malloc_array(hipArray_t* output, const hipChannelFormatDesc* channels, size_t width,
                      size_t height, unsigned flags) {
  return malloc_3d_array(output, channels, {width, height, 0}, flags);
}

Result<> array_destroy(hipArray_t handle) { return destroy_array(handle, array_kinds.array); }

Result<> array_3d_get_descriptor(HIP_ARRAY3D_DESCRIPTOR* output, hipArray_t handle) {
  return give(output, std::bit_cast<HIP_ARRAY3D_DESCRIPTOR>(TRY(lookup_array(handle)).shape()));
}

Result<> array_get_descriptor(HIP_ARRAY_DESCRIPTOR* output, hipArray_t handle) {
  const auto p = std::bit_cast<HIP_ARRAY3D_DESCRIPTOR>(TRY(lookup_array(handle)).shape());
  return give(output, {p.Width, p.Height, p.Format, p.NumChannels});
}

Result<> array_get_info(hipChannelFormatDesc* channels, hipExtent* extent, unsigned* flags,
                        hipArray_t handle) {
  const ArrayShape& shape = TRY(lookup_array(handle)).shape();
  give_if_asked(channels, cuda_hip::channels_of<hipChannelFormatDesc>(shape.format));
  give_if_asked(extent, {shape.width, shape.height, shape.depth});
  give_if_asked(flags, shape.flags);
  return {};
}

Result<> get_channel_desc(hipChannelFormatDesc* channels, hipArray_const_t handle) {
  return give(channels, cuda_hip::channels_of<hipChannelFormatDesc>(
                            TRY(lookup_array(handle)).shape().format));
}

Result<> mipmapped_array_create(hipMipmappedArray_t* output, HIP_ARRAY3D_DESCRIPTOR* descriptor,
                                unsigned levels) {
  const ArrayShape shape = TRY(checked_shape(descriptor));
  TRY(given(output, "mipmappedArray"));
  return give_handle(output, TRY(MipmappedArray::create(array_kinds, shape, levels,
                                                        current_device(), allocate_for_array)));
}

Result<> malloc_mipmapped_array(hipMipmappedArray_t* output, const hipChannelFormatDesc* channels,
                                hipExtent extent, unsigned levels, unsigned flags) {
  HIP_ARRAY3D_DESCRIPTOR descriptor = TRY(descriptor_of(channels, extent, flags));
  return mipmapped_array_create(output, &descriptor, levels);
}

Result<> mipmapped_array_destroy(hipMipmappedArray_t handle) {
  return destroy_array(handle, array_kinds.mipmapped_array);
}

Result<> mipmapped_array_get_level(hipArray_t* output, hipMipmappedArray_t handle, unsigned level) {
  return get_mipmapped_array_level(output, handle, level);
}

Result<> get_mipmapped_array_level(hipArray_t* output, hipMipmappedArray_const_t handle,
                                   unsigned level) {
  const auto& whole = static_cast<MipmappedArray&>(TRY(
      core::lookup(handle, array_kinds.mipmapped_array, hipErrorInvalidValue, "mipmappedArray")));
  return give_handle(output, TRY(whole.level(level)));
}

}  // namespace gpumock::hip
