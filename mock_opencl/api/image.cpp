#include "mock_opencl/api/image.hpp"

#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/context.hpp"

namespace gpumock::opencl {
namespace {

Result<Image&> as_image(Memory& memory, const Role& role) {
  REQUIRE(!memory.is_buffer(), CL_INVALID_MEM_OBJECT, "{} is {}, a buffer, not an image",
          role.text(), memory.describe());
  return static_cast<Image&>(memory);
}

}  // namespace

Result<Pitches> resolve_pitches(const ImageShape& shape, const core::Extent& extent, Pitches given,
                                cl_int code) {
  const size_t row = given.row != 0 ? given.row : extent.width;
  REQUIRE(row >= extent.width, code, "the row pitch is {}, but a row has {} bytes", row,
          extent.width);
  const size_t rows = shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : extent.height;
  const size_t least_slice = core::saturating_multiply(row, rows);
  const size_t slice = given.slice != 0 && shape.has_slices() ? given.slice : least_slice;
  REQUIRE(slice >= least_slice, code, "the slice pitch is {}, but a slice has {} bytes", slice,
          least_slice);
  return Pitches{row, slice};
}

Result<ImageRegion> region_of(Image& image, const size_t* origin, const size_t* region) {
  TRY(core::host_array(origin, 3, CL_INVALID_VALUE, "origin"));
  TRY(core::host_array(region, 3, CL_INVALID_VALUE, "region"));
  const core::Extent extent = image.shape().extent_of({region[0], region[1], region[2]});
  REQUIRE(!extent.empty(), CL_INVALID_VALUE, "region is {} x {} x {}", region[0], region[1],
          region[2]);
  const auto& bounds = image.shape().bounds;
  for (size_t axis = 0; axis < 3; ++axis) {
    if (core::fits_within(origin[axis], region[axis], bounds[axis])) continue;
    return core::reject(
        Rule::out_of_bounds, CL_INVALID_VALUE,
        fmt::format("a region of {} x {} x {} at ({}, {}, {}) leaves {}, which is {} x {} x {}",
                    region[0], region[1], region[2], origin[0], origin[1], origin[2],
                    image.describe(), bounds[0], bounds[1], bounds[2]),
        {&image});
  }
  const core::Place whole = image.place();
  return ImageRegion{whole.advanced(origin[0] * image.shape().element_size +
                                    origin[1] * whole.row_pitch + origin[2] * whole.slice_pitch),
                     extent};
}

Result<Image&> lookup_image(const Queue& queue, cl_mem handle, const Role& role) {
  return as_image(TRY(lookup_beside<Memory>(queue, handle, role)), role);
}

Result<> require_image_support(const Context& context) {
  REQUIRE(context.limits().get<cl_bool>(CL_DEVICE_IMAGE_SUPPORT), CL_INVALID_OPERATION,
          "no device of {} supports images", context.describe());
  return {};
}

Result<> get_image_info(cl_mem handle, cl_image_info name, size_t capacity, void* value,
                        size_t* size_out) {
  Memory& memory = TRY(lookup<Memory>(handle, "image"));
  const ImageShape& shape = TRY(as_image(memory, "image")).shape();
  const Query query{name, capacity, value, size_out};
  const bool has_height = shape.type == CL_MEM_OBJECT_IMAGE2D ||
                          shape.type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
                          shape.type == CL_MEM_OBJECT_IMAGE3D;
  switch (name) {
    case CL_IMAGE_FORMAT:
      return query.answer<cl_image_format>(shape.format);
    case CL_IMAGE_ELEMENT_SIZE:
      return query.answer<size_t>(shape.element_size);
    case CL_IMAGE_ROW_PITCH:
      return query.answer<size_t>(shape.pitches.row);
    case CL_IMAGE_SLICE_PITCH:
      return query.answer<size_t>(shape.has_slices() ? shape.pitches.slice : 0);
    case CL_IMAGE_WIDTH:
      return query.answer<size_t>(shape.bounds[0]);
    case CL_IMAGE_HEIGHT:
      return query.answer<size_t>(has_height ? shape.bounds[1] : 0);
    case CL_IMAGE_DEPTH:
      return query.answer<size_t>(shape.type == CL_MEM_OBJECT_IMAGE3D ? shape.bounds[2] : 0);
    case CL_IMAGE_ARRAY_SIZE:
      return query.answer<size_t>(shape.is_array() ? shape.bounds[has_height ? 2 : 1] : 0);
    case CL_IMAGE_BUFFER:
      return query.answer<cl_mem>(handle_or_null(memory.parent()));
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
      return query.answer<cl_uint>(0);
    default:
      return query.unknown();
  }
}

}  // namespace gpumock::opencl
