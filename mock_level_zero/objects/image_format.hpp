// A Level Zero format, in the terms of core/sim/pixel.hpp.
#pragma once

#include <string>

#include "core/sim/image.hpp"
#include "mock_level_zero/level_zero.hpp"

namespace gpumock::level_zero {

struct ImageFormat {
  size_t element_size = 0;
  // What keeps kernels from using such an image; null if nothing does. Copies work anyway.
  const char* lack = nullptr;
  std::string channels;
  core::Encoding encoding{};
  bool is_srgb = false;

  // It points into this.
  core::ImageLayout layout() const;
};

Result<ImageFormat> read_format(const ze_image_format_t& format, bool is_srgb);

}  // namespace gpumock::level_zero
