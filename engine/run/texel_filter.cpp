#include "engine/run/texel_filter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace gpumock::engine {
namespace {

using core::Encoding;
using core::PixelFormat;

constexpr int guard_bits = 4;

struct RealFormat {
  int fraction_bits;
  int least_exponent;
  std::uint32_t nan;
};
constexpr RealFormat half_format{10, -14, 0x7fffe000}, single_format{23, -126, 0x7fffffff};

std::uint32_t bits_of_real(float value) { return std::bit_cast<std::uint32_t>(value); }

bool is_signed(const PixelFormat& format) {
  return format.encoding == Encoding::signed_integer || format.encoding == Encoding::signed_normal;
}

std::uint32_t extended(const PixelFormat& format, std::uint32_t bits) {
  const std::size_t spare = 32 - 8 * format.channel_size;
  return is_signed(format) ? static_cast<std::int32_t>(bits << spare) >> spare
                           : bits << spare >> spare;
}

std::int32_t greatest_of(const PixelFormat& format) {
  return (1 << (8 * format.channel_size - (is_signed(format) ? 1 : 0))) - 1;
}

bool is_srgb(const PixelFormat& format, std::size_t channel) {
  // The last of several is alpha.
  return format.is_srgb && (channel == 0 || channel + 1 < format.channels.size());
}

// The hardware has a table with 8 significant bits, in which a few entries are a step off.
float srgb_to_real(std::uint32_t stored) {
  static const auto table = [] {
    constexpr int step_higher[] = {33, 66, 184, 186, 252, 253},
                  step_lower[] = {32, 65, 68, 70, 97, 249, 250, 251};
    std::array<float, 256> all{};
    for (int index = 1; index < std::ssize(all); ++index) {
      const double value = index / 255.0;
      const double linear =
          value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
      const int step = std::max(std::ilogb(linear) - 7, -14);
      const auto error =
          std::ranges::count(step_higher, index) - std::ranges::count(step_lower, index);
      all[index] =
          std::ldexp(static_cast<float>(std::lrint(std::ldexp(linear, -step)) + error), step);
    }
    return all;
  }();
  return table[stored];
}

// For a channel that is filtered as a real.
float real_in(const PixelFormat& format, std::uint32_t stored) {
  if (format.is_srgb) return srgb_to_real(stored);
  return format.channel_size == 2 ? core::half_to_float(stored) : std::bit_cast<float>(stored);
}

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

int exponent_of(double value, const RealFormat& real) {
  const auto biased = static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52 & 0x7ff);
  return std::max(biased - 1023, real.least_exponent);
}

// The terms of a quad are cut to the precision of its largest, and the sum of all is rounded half
// away from zero.
std::uint32_t blend_reals(const PixelFormat& format, std::span<const Quad> quads,
                          std::size_t channel) {
  const bool is_single = format.channel_size == 4;
  const RealFormat& real = is_single ? single_format : half_format;
  const auto value_of = [&](const WeightedTexel& one) {
    const float value = real_in(format, one.texel[channel]);
    return is_single && std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
  };
  const int kept_bits = format.is_srgb ? 7 : real.fraction_bits + guard_bits;
  double plain_sum = -0.0;
  double exact = 0;
  for (const Quad& quad : quads) {
    int exponent = real.least_exponent;
    for (const WeightedTexel& one : quad) {
      if (one.weight == 0) continue;
      exponent = std::max(exponent, exponent_of(value_of(one), real));
      plain_sum += value_of(one);
    }
    if (!std::isfinite(plain_sum)) continue;
    std::int64_t sum = 0;
    for (const WeightedTexel& one : quad)
      sum += static_cast<std::int64_t>(value_of(one) * power_of_two(kept_bits - exponent)) *
             one.weight;
    exact += static_cast<double>(sum) * power_of_two(exponent - kept_bits) / full_weight;
  }
  if (std::isnan(plain_sum)) return real.nan;
  if (std::isinf(plain_sum) || (exact == 0 && plain_sum == 0))
    return bits_of_real(static_cast<float>(plain_sum));
  const int last_place = exponent_of(exact, real) - real.fraction_bits;
  const auto steps = std::llround(std::fabs(exact) * power_of_two(-last_place));
  const auto magnitude = static_cast<float>(static_cast<double>(steps) * power_of_two(last_place));
  return bits_of_real(std::copysign(is_single && !std::isnormal(magnitude) ? 0 : magnitude,
                                    static_cast<float>(exact)));
}

// The result has 16 bits, whatever the channel has.
std::uint32_t blend_normals(const PixelFormat& format, std::span<const Quad> quads,
                            std::size_t channel) {
  std::int32_t sum = 0;
  for (const Quad& quad : quads) {
    for (const WeightedTexel& one : quad)
      sum += static_cast<std::int32_t>(one.texel[channel]) * one.weight;
  }
  const bool is_narrow = format.channel_size == 1;
  if (!is_signed(format))
    return bits_of_real(static_cast<float>(((is_narrow ? 257 * sum : sum) + 128) >> 8) / 65535);
  const std::int32_t wide = is_narrow ? sum + (((sum >> 4) * 257 + 1024) >> 11) : (sum + 128) >> 8;
  return bits_of_real(static_cast<float>(std::max(wide, -32767)) / 32767);
}

// Towards zero.
std::uint32_t half_below(float value) {
  const std::uint32_t sign = bits_of_real(value) >> 16 & 0x8000;
  if (!std::isfinite(value)) return sign | (std::isnan(value) ? 0x7fff : 0x7c00);
  return sign | bits_of_real(std::min(std::fabs(value), 65504.0F) * 0x1p-112F) >> 13;
}

}  // namespace

Texel read_texel(const PixelFormat& format, const std::byte* element) {
  Texel texel{};
  for (std::size_t channel = 0; channel < format.channels.size(); ++channel) {
    const std::byte* stored = element + channel * format.channel_size;
    if (format.channel_size == 4) {
      std::memcpy(&texel[channel], stored, 4);
      continue;
    }
    const auto high = std::to_integer<std::uint32_t>(stored[format.channel_size - 1]);
    texel[channel] = extended(format, high << 8 | std::to_integer<std::uint32_t>(stored[0]));
  }
  return texel;
}

Texel border_texel(const PixelFormat& format, const core::Color& color) {
  Texel texel{};
  for (std::size_t channel = 0; channel < format.channels.size(); ++channel) {
    const auto given = std::bit_cast<float>(color[channel]);
    if (format.holds_integers() || format.channel_size == 4) {
      texel[channel] = extended(format, color[channel]);
    } else if (format.encoding == Encoding::real) {
      texel[channel] = half_below(given);
    } else if (!std::isnan(given)) {
      const int bits = 8 * static_cast<int>(format.channel_size) + guard_bits;
      const double cut = std::ldexp(
          std::trunc(std::ldexp(std::clamp(given, is_signed(format) ? -1.0F : 0.0F, 1.0F), bits)),
          -bits);
      texel[channel] = std::lround(cut * greatest_of(format));
    }
  }
  return texel;
}

core::Color color_of(const PixelFormat& format, const Texel& texel) {
  if (format.holds_integers() || format.channel_size == 4) return texel;
  core::Color color{};
  for (std::size_t channel = 0; channel < format.channels.size(); ++channel) {
    const auto number = static_cast<float>(static_cast<std::int32_t>(texel[channel]));
    color[channel] =
        bits_of_real(format.encoding == Encoding::real || is_srgb(format, channel)
                         ? real_in(format, texel[channel])
                         : std::max(number / static_cast<float>(greatest_of(format)), -1.0F));
  }
  return color;
}

core::Color blend(const PixelFormat& format, std::span<const Quad> quads) {
  core::Color color{};
  for (std::size_t channel = 0; channel < format.channels.size(); ++channel) {
    color[channel] = format.encoding == Encoding::real || is_srgb(format, channel)
                         ? blend_reals(format, quads, channel)
                         : blend_normals(format, quads, channel);
  }
  return color;
}

core::Color gathered_color_of(const PixelFormat& format, const Texel& texel) {
  if (format.encoding != Encoding::signed_normal) return color_of(format, texel);
  const Quad alone{{{texel, full_weight}}};
  return blend(format, {&alone, 1});
}

void write_color(const PixelFormat& format, const core::Color& color, std::byte* element) {
  if (format.encoding != Encoding::real) return format.encode(color, element);
  const Texel texel = border_texel(format, color);
  for (std::size_t channel = 0; channel < format.channels.size(); ++channel)
    std::memcpy(element + channel * format.channel_size, &texel[channel], format.channel_size);
}

}  // namespace gpumock::engine
