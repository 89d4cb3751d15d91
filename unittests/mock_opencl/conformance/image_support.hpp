// What the image tests share: one small image of each type, and the fixture that makes them.
#pragma once

#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance {

inline constexpr cl_image_format rgba8{CL_RGBA, CL_UNSIGNED_INT8};
inline constexpr std::size_t rgba8_size = 4;
inline constexpr Triple image_start{};

struct ImageShape {
  const char* name;
  cl_image_desc description;
  Triple extent;  // as the coordinates of a command see it
  Triple inner_origin;
  Triple inner_region;

  std::size_t size() const { return extent[0] * extent[1] * extent[2] * rgba8_size; }
  // Where a pixel lies in the image's tightly packed bytes.
  Placement at(const Triple& origin) const {
    return {{origin[0] * rgba8_size, origin[1], origin[2]},
            extent[0] * rgba8_size,
            extent[0] * extent[1] * rgba8_size};
  }
  Triple inner_bytes() const {
    return {inner_region[0] * rgba8_size, inner_region[1], inner_region[2]};
  }
  Placement inner_packed() const {
    return {{}, inner_bytes()[0], inner_bytes()[0] * inner_region[1]};
  }
  std::size_t inner_size() const { return inner_packed().slice_pitch * inner_region[2]; }
};

inline constexpr ImageShape line{"1D", {CL_MEM_OBJECT_IMAGE1D, 8}, {8, 1, 1}, {2, 0, 0}, {3, 1, 1}};
inline constexpr ImageShape lines{
    "1D array", {CL_MEM_OBJECT_IMAGE1D_ARRAY, 8, 0, 0, 4}, {8, 4, 1}, {2, 1, 0}, {3, 2, 1}};
inline constexpr ImageShape plane{
    "2D", {CL_MEM_OBJECT_IMAGE2D, 8, 4}, {8, 4, 1}, {2, 1, 0}, {3, 2, 1}};
inline constexpr ImageShape planes{
    "2D array", {CL_MEM_OBJECT_IMAGE2D_ARRAY, 8, 4, 0, 3}, {8, 4, 3}, {2, 1, 1}, {3, 2, 2}};
inline constexpr ImageShape volume{
    "3D", {CL_MEM_OBJECT_IMAGE3D, 8, 4, 3}, {8, 4, 3}, {2, 1, 1}, {3, 2, 2}};
inline constexpr ImageShape image_shapes[] = {line, lines, plane, planes, volume};

class ImageTest : public QueueTest {
 protected:
  void SetUp() override { NEEDS_FEATURE(device_value<cl_bool>(CL_DEVICE_IMAGE_SUPPORT), "images"); }

  cl_mem create_image(const cl_image_desc& description, cl_mem_flags flags = 0,
                      void* host = nullptr, const cl_image_format& format = rgba8) {
    return clCreateImage(context, flags, &format, &description, host, &error);
  }

  Memory image_of(const ImageShape& shape, Bytes pixels) {
    return own(create_image(shape.description, CL_MEM_COPY_HOST_PTR, pixels.data()));
  }

  Bytes pixels_of(cl_mem image, const Triple& extent) {
    const auto pixel_size = Info{clGetImageInfo, image}.get<std::size_t>(CL_IMAGE_ELEMENT_SIZE);
    Bytes pixels(extent[0] * extent[1] * extent[2] * pixel_size);
    EXPECT_OK(clEnqueueReadImage(queue, image, CL_TRUE, image_start.data(), extent.data(), 0, 0,
                                 pixels.data(), NO_EVENTS));
    return pixels;
  }

  std::vector<cl_image_format> formats(cl_mem_flags flags, cl_mem_object_type type) {
    cl_uint count = 0;
    EXPECT_OK(clGetSupportedImageFormats(context, flags, type, 0, nullptr, &count));
    std::vector<cl_image_format> all(count);
    if (count > 0)
      EXPECT_OK(clGetSupportedImageFormats(context, flags, type, count, all.data(), nullptr));
    return all;
  }

  bool supports(const cl_image_format& format, cl_mem_object_type type = CL_MEM_OBJECT_IMAGE2D) {
    for (const cl_image_format& known : formats(CL_MEM_READ_WRITE, type)) {
      if (std::memcmp(&known, &format, sizeof format) == 0) return true;
    }
    return false;
  }
};

}  // namespace gpumock::conformance
