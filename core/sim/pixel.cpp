#include "core/sim/pixel.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gpumock::core {
namespace {

constexpr std::size_t alpha = 3;

std::size_t component_of(char channel) {
  return channel == 'g' ? 1 : channel == 'b' ? 2 : channel == 'a' ? alpha : 0;
}

float linear_to_srgb(float value) {
  return value < 0.0031308F ? 12.92F * value : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F;
}

// To the nearest, and to even in a tie.
std::uint16_t float_to_half(float value) {
  const unsigned sign = std::signbit(value) ? 0x8000 : 0;
  const float magnitude = std::fabs(value);
  if (std::isnan(value)) return sign | 0x7e00;
  if (magnitude >= 65520) return sign | 0x7c00;
  const int exponent = std::max(std::ilogb(magnitude), -14);
  return sign | (((exponent + 14) << 10) + std::lrint(std::ldexp(magnitude, 10 - exponent)));
}

// The channel's bits are the low ones of the result.
std::int64_t encode_channel(const PixelFormat& format, std::uint32_t given) {
  const auto real = std::bit_cast<float>(given);
  const std::int64_t unsigned_max = (std::int64_t{1} << (8 * format.channel_size)) - 1;
  const std::int64_t signed_max = unsigned_max / 2;
  const auto scaled = [&](std::int64_t least, std::int64_t most) {
    const float value = std::isnan(real) ? 0 : real * static_cast<float>(most);
    // Adding so much leaves no bit for a fraction, and takes far less time than lrint.
    constexpr float rounder = 0x1.8p23F;
    return static_cast<std::int64_t>(
        std::clamp(value, static_cast<float>(least), static_cast<float>(most)) + rounder - rounder);
  };
  switch (format.encoding) {
    case Encoding::signed_normal:
      return scaled(-signed_max - 1, signed_max);
    case Encoding::unsigned_normal:
      return scaled(0, unsigned_max);
    case Encoding::signed_integer:
      return std::clamp<std::int64_t>(static_cast<std::int32_t>(given), -signed_max - 1,
                                      signed_max);
    case Encoding::unsigned_integer:
      return std::min<std::int64_t>(given, unsigned_max);
    case Encoding::real:
      break;
  }
  return format.channel_size == 2 ? float_to_half(real) : given;
}

}  // namespace

float half_to_float(std::uint16_t half) {
  const std::uint32_t shifted = (half & 0x7fffU) << 13;
  const bool is_finite = (half & 0x7c00) != 0x7c00;
  const float magnitude = is_finite ? std::bit_cast<float>(shifted) * 0x1p112F
                                    : std::bit_cast<float>(shifted | 0x7f800000);
  return (half & 0x8000) != 0 ? -magnitude : magnitude;
}

void PixelFormat::encode(const Color& color, std::byte* element) const {
  for (const char channel : channels) {
    std::uint32_t given = color[component_of(channel)];
    if (is_srgb && channel != 'a')
      given = std::bit_cast<std::uint32_t>(linear_to_srgb(std::bit_cast<float>(given)));
    const std::int64_t bits = encode_channel(*this, given);
    for (std::size_t i = 0; i < channel_size; ++i)
      *element++ = static_cast<std::byte>(bits >> (8 * i));
  }
}

}  // namespace gpumock::core
