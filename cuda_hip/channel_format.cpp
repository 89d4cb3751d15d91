#include "cuda_hip/channel_format.hpp"

namespace gpumock::cuda_hip {
namespace {

struct PlainChannel {
  int kind;
  int bits;
  int format;
};

constexpr PlainChannel plain_channels[] = {{0, 8, 8},  {0, 16, 9}, {0, 32, 10},   {1, 8, 1},
                                           {1, 16, 2}, {1, 32, 3}, {2, 16, 0x10}, {2, 32, 0x20}};

// The normalised kinds follow each other as their formats do.
constexpr int first_normalized_kind = 5;
constexpr int last_normalized_kind = 16;
constexpr int from_kind_to_format = 0xc0 - first_normalized_kind;

}  // namespace

std::optional<ElementFormat> format_of_channels(const std::array<int, 4>& bits, int kind) {
  const auto channels = static_cast<unsigned>(std::ranges::find(bits, 0) - bits.begin());
  for (unsigned index = 0; index < bits.size(); ++index) {
    if (bits[index] != (index < channels ? bits[0] : 0)) return std::nullopt;
  }
  if (channels == 3) return std::nullopt;
  for (const PlainChannel& plain : plain_channels) {
    if (plain.kind == kind && plain.bits == bits[0]) return ElementFormat{plain.format, channels};
  }
  if (kind < first_normalized_kind || kind > last_normalized_kind) return std::nullopt;
  const int index = kind - first_normalized_kind;
  if (channels != 1U << index % 3 || bits[0] != 8 << index / 3 % 2) return std::nullopt;
  return ElementFormat{kind + from_kind_to_format, channels};
}

int channel_kind_of(const ElementFormat& format) {
  const auto* plain = std::ranges::find(plain_channels, format.number, &PlainChannel::format);
  return plain != std::end(plain_channels) ? plain->kind : format.number - from_kind_to_format;
}

}  // namespace gpumock::cuda_hip
