#include "mock_opencl/abi/entry_points.hpp"
#include "mock_opencl/api/context.hpp"
#include "mock_opencl/api/image.hpp"
#include "mock_opencl/api/memory.hpp"
#include "mock_opencl/image_format.hpp"

namespace gpumock::opencl {
namespace {

// One dimension of a descriptor, and the query that limits it.
struct Dimension {
  size_t cl_image_desc::*size = nullptr;
  cl_device_info limit = 0;
};

struct ImageType {
  cl_mem_object_type type;
  std::array<Dimension, 3> dimensions;
};

constexpr Dimension width_2d{&cl_image_desc::image_width, CL_DEVICE_IMAGE2D_MAX_WIDTH};
constexpr Dimension height_2d{&cl_image_desc::image_height, CL_DEVICE_IMAGE2D_MAX_HEIGHT};
constexpr Dimension layers{&cl_image_desc::image_array_size, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE};

constexpr ImageType image_types[] = {
    {CL_MEM_OBJECT_IMAGE1D, {width_2d}},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER,
     {Dimension{&cl_image_desc::image_width, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE}}},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, {width_2d, layers}},
    {CL_MEM_OBJECT_IMAGE2D, {width_2d, height_2d}},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, {width_2d, height_2d, layers}},
    {CL_MEM_OBJECT_IMAGE3D,
     {Dimension{&cl_image_desc::image_width, CL_DEVICE_IMAGE3D_MAX_WIDTH},
      Dimension{&cl_image_desc::image_height, CL_DEVICE_IMAGE3D_MAX_HEIGHT},
      Dimension{&cl_image_desc::image_depth, CL_DEVICE_IMAGE3D_MAX_DEPTH}}},
};

Result<const ImageType&> find_image_type(cl_mem_object_type type, cl_int code) {
  const auto* found = std::ranges::find(image_types, type, &ImageType::type);
  REQUIRE(found != std::end(image_types), code, "image_type is {:#x}", type);
  return *found;
}

// `bad_pitch` is the code for a pitch that makes no sense, which differs between calls.
Result<ImageShape> read_shape(const Context& context, const cl_image_format* format,
                              const cl_image_desc& descriptor, cl_int bad_pitch) {
  TRY(core::host_array(format, 1, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format"));
  ImageShape shape{descriptor.image_type, *format, element_size(*format)};
  REQUIRE(shape.element_size != 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "channel order {:#x} with data type {:#x} is no image format",
          format->image_channel_order, format->image_channel_data_type);
  const ImageType& type = TRY(find_image_type(shape.type, CL_INVALID_IMAGE_DESCRIPTOR));
  REQUIRE(descriptor.num_mip_levels == 0 && descriptor.num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR, "num_mip_levels and num_samples must be 0");
  for (size_t axis = 0; axis < 3 && type.dimensions[axis].size; ++axis) {
    const size_t size = shape.bounds[axis] = descriptor.*type.dimensions[axis].size;
    const auto limit = context.limits().get<size_t>(type.dimensions[axis].limit);
    REQUIRE(size > 0 && size <= limit, CL_INVALID_IMAGE_SIZE,
            "dimension {} of the image is {}, but must be from 1 to {}", axis, size, limit);
  }
  shape.pitches =
      TRY(resolve_pitches(shape, shape.extent_of(shape.bounds),
                          {descriptor.image_row_pitch, descriptor.image_slice_pitch}, bad_pitch));
  REQUIRE(shape.pitches.row % shape.element_size == 0 &&
              (!shape.has_slices() || shape.pitches.slice % shape.pitches.row == 0),
          bad_pitch,
          "the row pitch ({}) must be whole elements, and the slice pitch ({}) whole rows",
          shape.pitches.row, shape.pitches.slice);
  return shape;
}

size_t size_of(const ImageShape& shape) {
  const size_t slices = shape.bounds[shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2];
  return core::saturating_multiply(shape.pitches.slice, slices);
}

Result<> check_image_of_image(ImageShape& shape, const ImageShape& parent) {
  REQUIRE(parent.type == CL_MEM_OBJECT_IMAGE2D && shape.bounds == parent.bounds,
          CL_INVALID_IMAGE_DESCRIPTOR, "an image of an image must have the same two dimensions");
  REQUIRE(
      same_format(shape.format, parent.format) || differ_only_in_srgb(shape.format, parent.format),
      CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
      "an image of an image may change only whether the format is sRGB");
  shape.pitches = parent.pitches;
  return {};
}

Result<> check_2d_image_of_buffer(const ImageShape& shape, const Memory& buffer) {
  const Properties& limits = buffer.context().limits();
  const size_t pitch_alignment =
      limits.get<cl_uint>(CL_DEVICE_IMAGE_PITCH_ALIGNMENT) * shape.element_size;
  REQUIRE(pitch_alignment != 0, CL_INVALID_OPERATION, "the device makes no 2D image of a buffer");
  REQUIRE(shape.pitches.row % pitch_alignment == 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the row pitch is {}, but the device needs a multiple of {}", shape.pitches.row,
          pitch_alignment);
  const size_t base_alignment =
      limits.get<cl_uint>(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT) * shape.element_size;
  REQUIRE(base_alignment == 0 ||
              reinterpret_cast<std::uintptr_t>(buffer.host_pointer()) % base_alignment == 0,
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the buffer's host_ptr is not aligned to {} bytes",
          base_alignment);
  return {};
}

// The memory object whose bytes the image is to share, or null.
Result<Memory*> check_image_parent(const Context& context, cl_mem handle, ImageShape& shape) {
  const bool is_2d = shape.type == CL_MEM_OBJECT_IMAGE2D;
  if (!handle && shape.type != CL_MEM_OBJECT_IMAGE1D_BUFFER) return nullptr;
  REQUIRE(is_2d || shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_INVALID_IMAGE_DESCRIPTOR,
          "mem_object is given for an image type that takes none");
  Memory& parent = TRY(lookup_beside<Memory>(context, handle, "image_desc->mem_object",
                                             CL_INVALID_IMAGE_DESCRIPTOR));
  if (!parent.is_buffer()) {
    REQUIRE(is_2d, CL_INVALID_IMAGE_DESCRIPTOR, "mem_object is an image, not a buffer");
    TRY(check_image_of_image(shape, static_cast<Image&>(parent).shape()));
  } else if (is_2d) {
    TRY(check_2d_image_of_buffer(shape, parent));
  }
  REQUIRE(size_of(shape) <= parent.size(), CL_INVALID_IMAGE_SIZE,
          "the image needs {} bytes, more than {} has", size_of(shape), parent.describe());
  return &parent;
}

std::vector<cl_image_format> formats_of(const Context& context, cl_mem_flags flags,
                                        cl_mem_object_type type) {
  return context.devices().front()->platform().profile().image_formats(flags, type);
}

Result<cl_mem> make_image(Context& context, const cl_mem_properties* properties, cl_mem_flags flags,
                          const cl_image_format* format, const cl_image_desc* descriptor,
                          void* host_pointer, cl_int bad_pitch) {
  TRY(require_image_support(context));
  Memory::Request request{.flags = flags, .host_pointer = host_pointer};
  request.has_property_list = TRY(check_memory_properties(properties));
  TRY(check_memory_flags(flags));
  TRY(core::host_array(descriptor, 1, CL_INVALID_IMAGE_DESCRIPTOR, "image_desc"));
  ImageShape shape = TRY(read_shape(context, format, *descriptor, bad_pitch));
  request.type = shape.type;
  request.parent = TRY(check_image_parent(context, descriptor->buffer, shape));
  if (request.parent) request.flags = TRY(derive_flags(flags, *request.parent));

  const core::Extent extent = shape.extent_of(shape.bounds);
  const size_t host_size = has_any(flags, CL_MEM_USE_HOST_PTR)
                               ? size_of(shape)
                               : shape.lay_out({}, shape.pitches).span_of(extent);
  const core::Place contents =
      shape.lay_out(TRY(check_host_pointer(flags, host_pointer, host_size)), shape.pitches);
  REQUIRE(host_pointer || request.parent ||
              (descriptor->image_row_pitch == 0 && descriptor->image_slice_pitch == 0),
          bad_pitch, "a pitch is given without host_ptr");
  REQUIRE(
      std::ranges::any_of(formats_of(context, request.flags, shape.type),
                          [&](const auto& supported) { return same_format(supported, *format); }),
      CL_IMAGE_FORMAT_NOT_SUPPORTED, "channel order {:#x} with data type {:#x} is not supported",
      format->image_channel_order, format->image_channel_data_type);

  if (has_any(flags, CL_MEM_COPY_HOST_PTR)) {
    shape.pitches = TRY(resolve_pitches(shape, extent, {}, bad_pitch));
  }
  request.size = size_of(shape);
  REQUIRE(request.size <= context.max_allocation(), CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "the image needs {} bytes, but the limit is {}", request.size, context.max_allocation());
  return make_memory(new Image(context, request, shape), contents, extent);
}

}  // namespace

Result<cl_mem> create_image_with_properties(Context& context, const cl_mem_properties* properties,
                                            cl_mem_flags flags, const cl_image_format* format,
                                            const cl_image_desc* descriptor, void* host_pointer) {
  return make_image(context, properties, flags, format, descriptor, host_pointer,
                    CL_INVALID_IMAGE_DESCRIPTOR);
}

Result<cl_mem> create_image(Context& context, cl_mem_flags flags, const cl_image_format* format,
                            const cl_image_desc* descriptor, void* host_pointer) {
  return create_image_with_properties(context, nullptr, flags, format, descriptor, host_pointer);
}

Result<cl_mem> create_image_2d(Context& context, cl_mem_flags flags, const cl_image_format* format,
                               size_t width, size_t height, size_t row_pitch, void* host_pointer) {
  const cl_image_desc descriptor{.image_type = CL_MEM_OBJECT_IMAGE2D,
                                 .image_width = width,
                                 .image_height = height,
                                 .image_row_pitch = row_pitch};
  return make_image(context, nullptr, flags, format, &descriptor, host_pointer,
                    CL_INVALID_IMAGE_SIZE);
}

Result<cl_mem> create_image_3d(Context& context, cl_mem_flags flags, const cl_image_format* format,
                               size_t width, size_t height, size_t depth, size_t row_pitch,
                               size_t slice_pitch, void* host_pointer) {
  REQUIRE(depth > 1, CL_INVALID_IMAGE_SIZE, "image_depth is {}, but must be more than 1", depth);
  const cl_image_desc descriptor{.image_type = CL_MEM_OBJECT_IMAGE3D,
                                 .image_width = width,
                                 .image_height = height,
                                 .image_depth = depth,
                                 .image_row_pitch = row_pitch,
                                 .image_slice_pitch = slice_pitch};
  return make_image(context, nullptr, flags, format, &descriptor, host_pointer,
                    CL_INVALID_IMAGE_SIZE);
}

Result<> get_supported_image_formats(Context& context, cl_mem_flags flags, cl_mem_object_type type,
                                     cl_uint capacity, cl_image_format* formats, cl_uint* count) {
  TRY(check_memory_flags(flags & ~cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE}));
  TRY(find_image_type(type, CL_INVALID_VALUE));
  const Properties& limits = context.limits();
  const bool has_formats = limits.get<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE &&
                           (!has_any(flags, CL_MEM_KERNEL_READ_AND_WRITE) ||
                            limits.get<cl_uint>(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS) != 0);
  return give_items(has_formats ? formats_of(context, flags, type) : std::vector<cl_image_format>{},
                    capacity, formats, count);
}

}  // namespace gpumock::opencl
