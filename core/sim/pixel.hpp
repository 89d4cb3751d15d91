// How a colour is stored in an element of an image. These need no lock.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gpumock::core {

enum class Encoding : std::uint8_t {
  signed_normal,
  unsigned_normal,
  signed_integer,
  unsigned_integer,
  real
};

// Red, green, blue and alpha: the bits of floats, or integers if the format stores those.
using Color = std::array<std::uint32_t, 4>;

struct PixelFormat {
  // The channels in memory order: letters of "rgba", or "l" for all three colours, or "i" for all
  // four channels.
  std::string_view channels;
  Encoding encoding{};
  std::size_t channel_size = 0;
  bool is_srgb = false;

  std::size_t size() const { return channels.size() * channel_size; }
  bool holds_integers() const {
    return encoding == Encoding::signed_integer || encoding == Encoding::unsigned_integer;
  }
  void encode(const Color& color, std::byte* element) const;
};

float half_to_float(std::uint16_t half);

}  // namespace gpumock::core
