// Up to three dimensions of bytes, and how they lie in memory.
#pragma once

#include <compare>
#include <cstddef>

#include "core/support/checked_math.hpp"

namespace gpumock::core {

struct Extent {
  std::size_t width = 0;  // in bytes
  std::size_t height = 1;
  std::size_t depth = 1;

  bool empty() const { return width == 0 || height == 0 || depth == 0; }
  bool is_one_row() const { return height == 1 && depth == 1; }
  std::size_t rows() const { return height * depth; }
  std::size_t bytes() const { return width * rows(); }
  auto operator<=>(const Extent&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct Shape {
  Extent extent;
  std::size_t row_pitch = 0;
  std::size_t slice_pitch = 0;

  // From the first byte to a row's, counting the rows of all slices.
  std::size_t row_offset(std::size_t row) const {
    if (row < extent.height) return row * row_pitch;
    return row / extent.height * slice_pitch + row % extent.height * row_pitch;
  }
  // From the first byte to the last; SIZE_MAX if that overflows.
  std::size_t span() const {
    if (extent.is_one_row()) return extent.width;
    if (extent.empty()) return 0;
    return saturating_add(saturating_add(saturating_multiply(extent.depth - 1, slice_pitch),
                                         saturating_multiply(extent.height - 1, row_pitch)),
                          extent.width);
  }
  auto operator<=>(const Shape&) const = default;  // NOLINT(modernize-use-nullptr)
};

}  // namespace gpumock::core
