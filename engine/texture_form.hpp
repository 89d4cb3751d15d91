// One use of a texture or a surface, as generated code describes it to the runtime.
#pragma once

#include <cstdint>

#include "core/sim/texture_shape.hpp"

namespace gpumock::engine {

// It is passed as one number.
struct TextureForm {
  enum class Operation : std::uint8_t { sample, gather, query, load, store, reduce };
  enum class Level : std::uint8_t { base, given, by_slopes };
  enum class Outside : std::uint8_t { trap, clamp, zero };  // for a surface
  enum class Query : std::uint8_t {
    width,
    height,
    depth,
    channel_type,
    channel_order
  };  // as HSA numbers the last two
  enum class Reduction : std::uint8_t {
    add,
    bit_and,
    bit_or,
    minimum,
    maximum,
    signed_minimum,
    signed_maximum
  };

  Operation operation{};
  core::TextureShape shape{};
  Level level{};
  bool has_whole_coordinates = false;
  std::uint8_t variant = 0;  // the component that it gathers, a Query or a Reduction
  Outside outside{};
  std::uint8_t bytes = 0;  // that a surface is given or gives
  // Of a surface: x counts elements and not bytes, and the data is a colour.
  bool is_formatted = false;
};
static_assert(sizeof(TextureForm) == sizeof(std::uint64_t));

struct TextureOperands {
  std::uint32_t data[4];         // the input, which the result replaces
  std::uint32_t coordinates[3];  // integers, or the bits of floats
  std::uint32_t layer;
  std::int32_t offsets[3];
  std::uint32_t level;  // an integer or the bits of a float, like the coordinates
  float slopes[2][3];
};

}  // namespace gpumock::engine
