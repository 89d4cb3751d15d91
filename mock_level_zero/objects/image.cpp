#include "mock_level_zero/objects/image.hpp"

#include "mock_level_zero/profile.hpp"

namespace gpumock::level_zero {

Image::Image(Context& context, Shape shape, core::Place foreign)
    : Object(kind),
      context_(context),
      shape_(std::move(shape)),
      layout_(shape_.format.layout()),
      foreign_(std::move(foreign)),
      storage_(foreign_.owner ? 0 : shape_.extent().bytes()) {
  add_parent(context);
  set_bytes(storage_.size());
  const bool is_plane = shape_.type == ZE_IMAGE_TYPE_2D || shape_.type == ZE_IMAGE_TYPE_2DARRAY;
  layout_.dimensions = shape_.type == ZE_IMAGE_TYPE_3D ? 3 : is_plane ? 2 : 1;
  layout_.is_array = shape_.type == ZE_IMAGE_TYPE_1DARRAY || shape_.type == ZE_IMAGE_TYPE_2DARRAY;
  layout_.bounds = shape_.bounds;
}

bool Image::fits(device_code::ImageShape parameter) const {
  constexpr ze_image_type_t by_shape[] = {ZE_IMAGE_TYPE_1D,      ZE_IMAGE_TYPE_1DARRAY,
                                          ZE_IMAGE_TYPE_BUFFER,  ZE_IMAGE_TYPE_2D,
                                          ZE_IMAGE_TYPE_2DARRAY, ZE_IMAGE_TYPE_3D};
  return shape_.type == by_shape[static_cast<size_t>(parameter)];
}

core::Place Image::place() {
  if (foreign_.owner) return foreign_;
  const core::Extent extent = shape_.extent();
  return {this, &storage_, 0, extent.width, extent.width * extent.height};
}

ze_device_image_properties_t image_limits() {
  if (!profile().has_images) return {};
  constexpr size_t widest_element = 16;
  return {.maxImageDims1D = 16384,
          .maxImageDims2D = 16384,
          .maxImageDims3D = 2048,
          .maxImageBufferSize = profile().max_allocation / widest_element,
          .maxImageArraySlices = 2048,
          .maxSamplers = 16,
          .maxReadImageArgs = 128,
          .maxWriteImageArgs = 128};
}

}  // namespace gpumock::level_zero
