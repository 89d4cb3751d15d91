// Which image formats exist, and what their elements are like.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <string>
#include <vector>

#include "core/sim/pixel.hpp"

namespace gpumock::opencl {

struct NamedFormat {
  std::string key;  // "CL_RGBA:CL_FLOAT"
  cl_image_format format;
};

// 0 if the specification does not define this combination.
size_t element_size(const cl_image_format& format);
// Those of a device whose profile lists none.
std::vector<cl_image_format> usual_formats(cl_mem_flags flags);
// Those that a profile may list.
const std::vector<NamedFormat>& storable_formats();
bool same_format(const cl_image_format& a, const cl_image_format& b);
// Whether an image of one format may share the bytes of an image of the other.
bool differ_only_in_srgb(const cl_image_format& a, const cl_image_format& b);

// Of a storable format.
core::PixelFormat pixel_format_of(const cl_image_format& format);

}  // namespace gpumock::opencl
