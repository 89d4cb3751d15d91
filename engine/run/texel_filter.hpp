// How NVIDIA's texture units make a colour of texels. It was measured on an H200.
#pragma once

#include <span>

#include "core/sim/pixel.hpp"

namespace gpumock::engine {

// Its channels as they are stored. Signed ones are extended, and absent ones are 0.
using Texel = std::array<std::uint32_t, 4>;

inline constexpr int full_weight = 256;

struct WeightedTexel {
  Texel texel{};
  int weight = 0;
};
// The neighbours in one slice of one level, which the hardware filters in one step.
using Quad = std::array<WeightedTexel, 4>;

Texel read_texel(const core::PixelFormat& format, const std::byte* element);
// The border is a texel too, and so has only the format's precision.
Texel border_texel(const core::PixelFormat& format, const core::Color& color);

core::Color color_of(const core::PixelFormat& format, const Texel& texel);
core::Color gathered_color_of(const core::PixelFormat& format, const Texel& texel);
// The weights add up to full_weight.
core::Color blend(const core::PixelFormat& format, std::span<const Quad> quads);

void write_color(const core::PixelFormat& format, const core::Color& color, std::byte* element);

}  // namespace gpumock::engine
