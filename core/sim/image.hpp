// What a kernel needs to know of an image and of a sampler.
#pragma once

#include <array>
#include <cstdint>

#include "core/sim/pixel.hpp"

namespace gpumock::core {

struct ImageLayout {
  PixelFormat format;
  unsigned dimensions = 1;
  bool is_array = false;
  // In elements. An array's layers follow its last dimension. The pitches are those of its Place.
  std::array<std::size_t, 3> bounds{1, 1, 1};
  // What the API calls the format, which a kernel may ask for.
  std::uint32_t channel_order = 0;
  std::uint32_t channel_type = 0;
};

// The bits of a sampler, as OpenCL C spells one.
namespace sampling {
inline constexpr std::uint32_t normalized = 0x1;
inline constexpr std::uint32_t addressing_mask = 0xe;
inline constexpr std::uint32_t address_none = 0x0;
inline constexpr std::uint32_t clamp_to_edge = 0x2;
inline constexpr std::uint32_t clamp = 0x4;
inline constexpr std::uint32_t repeat = 0x6;
inline constexpr std::uint32_t mirrored_repeat = 0x8;
inline constexpr std::uint32_t nearest = 0x10;
inline constexpr std::uint32_t linear = 0x20;
}  // namespace sampling

}  // namespace gpumock::core
