#include "engine/run/pixel_reader.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace gpumock::engine {
namespace {

using core::Encoding;
using Reals [[gnu::vector_size(16)]] = float;
using Integers [[gnu::vector_size(16)]] = std::int32_t;
using Decoder = Channels (*)(const std::byte*);

constexpr int alpha = 3;

template <typename Stored, Encoding Code, std::size_t Count>
Channels decode(const std::byte* element) {
  Stored stored[4] = {};
  std::memcpy(stored, element, Count * sizeof(Stored));
  const Integers numbers = {
      static_cast<std::int32_t>(stored[0]), static_cast<std::int32_t>(stored[1]),
      static_cast<std::int32_t>(stored[2]), static_cast<std::int32_t>(stored[3])};
  if constexpr (Code == Encoding::signed_normal || Code == Encoding::unsigned_normal) {
    const Reals scaled = __builtin_convertvector(numbers, Reals) /
                         static_cast<float>(std::numeric_limits<Stored>::max());
    return std::bit_cast<Channels>(scaled < -1 ? Reals{-1, -1, -1, -1} : scaled);
  } else if constexpr (Code == Encoding::real && sizeof(Stored) == 2) {
    Reals reals{};
    for (std::size_t channel = 0; channel < Count; ++channel)
      reals[channel] = core::half_to_float(stored[channel]);
    return std::bit_cast<Channels>(reals);
  } else {
    return std::bit_cast<Channels>(numbers);
  }
}

template <typename Stored, Encoding Code>
Decoder decoder_by_count(std::size_t count) {
  return count == 1   ? decode<Stored, Code, 1>
         : count == 2 ? decode<Stored, Code, 2>
                      : decode<Stored, Code, 4>;
}

template <typename Unsigned>
Decoder decoder_by_encoding(const core::PixelFormat& format) {
  using Signed = std::make_signed_t<Unsigned>;
  constexpr Decoder (*by_encoding[])(std::size_t) = {
      decoder_by_count<Signed, Encoding::signed_normal>,
      decoder_by_count<Unsigned, Encoding::unsigned_normal>,
      decoder_by_count<Signed, Encoding::signed_integer>,
      decoder_by_count<Unsigned, Encoding::unsigned_integer>,
      decoder_by_count<Unsigned, Encoding::real>};
  return by_encoding[static_cast<int>(format.encoding)](format.channels.size());
}

std::uint32_t srgb_to_linear(std::uint32_t bits) {
  const auto value = std::bit_cast<float>(bits);
  return std::bit_cast<std::uint32_t>(
      value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F));
}

}  // namespace

PixelReader::PixelReader(const core::PixelFormat& format)
    : format_(format),
      decode_(format.channel_size == 1   ? decoder_by_encoding<std::uint8_t>(format)
              : format.channel_size == 2 ? decoder_by_encoding<std::uint16_t>(format)
                                         : decoder_by_encoding<std::uint32_t>(format)),
      is_plain_(!format.is_srgb && std::string_view("rgba").starts_with(format.channels)) {
  if (format.channels.find_first_of("ai") == std::string_view::npos)
    absent_[alpha] = format.holds_integers() ? 1 : std::bit_cast<std::uint32_t>(1.0F);
}

Channels PixelReader::rearranged(Channels stored) const {
  Channels color = absent_;
  for (std::size_t index = 0; index < format_.channels.size(); ++index) {
    const char channel = format_.channels[index];
    const std::uint32_t value =
        format_.is_srgb && channel != 'a' ? srgb_to_linear(stored[index]) : stored[index];
    for (int component = 0; component <= alpha; ++component) {
      if (channel == "rgba"[component] || channel == 'i' || (channel == 'l' && component != alpha))
        color[component] = value;
    }
  }
  return color;
}

}  // namespace gpumock::engine
