#include "core/sim/pixel.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace gpumock::core {
namespace {

constexpr std::size_t alpha = 3;

std::size_t component_of(char channel) {
  return channel == 'g' ? 1 : channel == 'b' ? 2 : channel == 'a' ? alpha : 0;
}

float linear_to_srgb(float value) {
  return value < 0.0031308F ? 12.92F * value : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F;
}

float srgb_to_linear(float value) {
  return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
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

template <typename T>
T load(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::uint32_t decode_channel(const PixelFormat& format, const std::byte* bytes) {
  const std::size_t size = format.channel_size;
  const std::uint32_t bits = size == 4   ? load<std::uint32_t>(bytes)
                             : size == 2 ? load<std::uint16_t>(bytes)
                                         : load<std::uint8_t>(bytes);
  const std::size_t spare_bits = 32 - 8 * size;
  const std::int32_t extended = static_cast<std::int32_t>(bits << spare_bits) >> spare_bits;
  switch (format.encoding) {
    case Encoding::signed_normal:
      return std::bit_cast<std::uint32_t>(std::max(
          -1.0F, static_cast<float>(extended) / static_cast<float>(INT32_MAX >> spare_bits)));
    case Encoding::unsigned_normal:
      return std::bit_cast<std::uint32_t>(static_cast<float>(bits) /
                                          static_cast<float>(UINT32_MAX >> spare_bits));
    case Encoding::signed_integer:
      return extended;
    case Encoding::unsigned_integer:
      return bits;
    case Encoding::real:
      break;
  }
  return size == 2 ? std::bit_cast<std::uint32_t>(half_to_float(bits)) : bits;
}

// The channel's bits are the low ones of the result.
std::int64_t encode_channel(const PixelFormat& format, std::uint32_t given) {
  const auto real = std::bit_cast<float>(given);
  const std::int64_t unsigned_max = (std::int64_t{1} << (8 * format.channel_size)) - 1;
  const std::int64_t signed_max = unsigned_max / 2;
  const auto scaled = [&](std::int64_t least, std::int64_t most) {
    const float value = std::isnan(real) ? 0 : real * static_cast<float>(most);
    return std::lrint(std::clamp(value, static_cast<float>(least), static_cast<float>(most)));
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

std::uint32_t through(float (*curve)(float), std::uint32_t bits) {
  return std::bit_cast<std::uint32_t>(curve(std::bit_cast<float>(bits)));
}

std::uint32_t opaque(const PixelFormat& format) {
  return format.holds_integers() ? 1 : std::bit_cast<std::uint32_t>(1.0F);
}

}  // namespace

float half_to_float(std::uint16_t half) {
  const std::uint32_t shifted = (half & 0x7fffU) << 13;
  const bool is_finite = (half & 0x7c00) != 0x7c00;
  const float magnitude = is_finite ? std::bit_cast<float>(shifted) * 0x1p112F
                                    : std::bit_cast<float>(shifted | 0x7f800000);
  return (half & 0x8000) != 0 ? -magnitude : magnitude;
}

Color PixelFormat::border() const {
  return {0, 0, 0, channels.find_first_of("ai") == std::string_view::npos ? opaque(*this) : 0};
}

Color PixelFormat::decode(const std::byte* element) const {
  Color color{0, 0, 0, opaque(*this)};
  for (const char channel : channels) {
    const std::uint32_t value = decode_channel(*this, element);
    element += channel_size;
    color[component_of(channel)] =
        is_srgb && channel != 'a' ? through(srgb_to_linear, value) : value;
    if (channel == 'l' || channel == 'i')
      color = {value, value, value, channel == 'i' ? value : color[alpha]};
  }
  return color;
}

void PixelFormat::encode(const Color& color, std::byte* element) const {
  for (const char channel : channels) {
    const std::uint32_t given = color[component_of(channel)];
    const std::int64_t bits =
        encode_channel(*this, is_srgb && channel != 'a' ? through(linear_to_srgb, given) : given);
    for (std::size_t i = 0; i < channel_size; ++i)
      *element++ = static_cast<std::byte>(bits >> (8 * i));
  }
}

}  // namespace gpumock::core
