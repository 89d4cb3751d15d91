#include "mock_opencl/objects/image.hpp"

#include "mock_opencl/image_format.hpp"

namespace gpumock::opencl {

core::Extent ImageShape::extent_of(const std::array<size_t, 3>& region) const {
  return {core::saturating_multiply(region[0], element_size), region[1], region[2]};
}

core::Place ImageShape::lay_out(const core::Place& start, const Pitches& with) const {
  return start.pitched(type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? with.slice : with.row, with.slice);
}

Image::Image(Context& context, const Request& request, const ImageShape& shape)
    : Memory(context, request), shape_(shape) {
  set_name("image");
  const bool is_plane =
      shape.type == CL_MEM_OBJECT_IMAGE2D || shape.type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  layout_ = {pixel_format_of(shape.format),
             shape.type == CL_MEM_OBJECT_IMAGE3D ? 3U
             : is_plane                          ? 2U
                                                 : 1U,
             shape.is_array(),
             shape.bounds,
             shape.format.image_channel_order,
             shape.format.image_channel_data_type};
}

}  // namespace gpumock::opencl
