// Checks of an image, and of the regions and pitches that calls give for it.
#pragma once

#include "mock_opencl/objects/image.hpp"
#include "mock_opencl/objects/queue.hpp"

namespace gpumock::opencl {

struct ImageRegion {
  core::Place place;
  core::Extent extent;
};

Result<ImageRegion> region_of(Image& image, const size_t* origin, const size_t* region);
// Checks the pitches for that extent, and fills in the ones that are 0.
Result<Pitches> resolve_pitches(const ImageShape& shape, const core::Extent& extent, Pitches given,
                                cl_int code);

Result<Image&> lookup_image(const Queue& queue, cl_mem handle, const Role& role = "image");
Result<> require_image_support(const Context& context);

}  // namespace gpumock::opencl
