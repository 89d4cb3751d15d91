// Which image formats exist, how large their elements are, and how a colour is stored in one.
#pragma once

#include <cstddef>
#include <vector>

#include "mock_opencl/opencl.hpp"

namespace gpumock::opencl {

// 0 if the specification does not define this combination.
size_t element_size(const cl_image_format& format);
std::vector<cl_image_format> supported_formats(cl_mem_flags flags);
bool same_format(const cl_image_format& a, const cl_image_format& b);
// Whether an image of one format may share the bytes of an image of the other.
bool differ_only_in_srgb(const cl_image_format& a, const cl_image_format& b);

// One element of a supported format. `color` is four floats, ints or unsigned ints, by the format.
std::vector<std::byte> encode_color(const cl_image_format& format, const void* color);

}  // namespace gpumock::opencl
