#pragma once

#include <array>

#include "core/sim/image.hpp"
#include "mock_opencl/objects/memory.hpp"

namespace gpumock::opencl {

// In the specification's sense: each image of a 1D array is a slice of one row.
struct Pitches {
  size_t row = 0;
  size_t slice = 0;
};

struct ImageShape {
  cl_mem_object_type type = 0;
  cl_image_format format{};
  size_t element_size = 0;
  std::array<size_t, 3> bounds{1, 1,
                               1};  // of an origin or a region: layers follow the last dimension
  Pitches pitches;

  bool is_array() const {
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  }
  bool has_slices() const { return is_array() || type == CL_MEM_OBJECT_IMAGE3D; }
  core::Extent extent_of(const std::array<size_t, 3>& region) const;
  core::Place lay_out(const core::Place& start, const Pitches& with) const;
};

class Image : public Memory {
 public:
  Image(Context& context, const Request& request, const ImageShape& shape);

  const ImageShape& shape() const { return shape_; }
  const core::ImageLayout& layout() const { return layout_; }
  core::Place place() override { return shape_.lay_out(Memory::place(), shape_.pitches); }

 private:
  ImageShape shape_;
  core::ImageLayout layout_;
};

}  // namespace gpumock::opencl
