#pragma once

#include <cstdint>

namespace gpumock::core {

// The plural names are layered shapes. A buffer is linear memory, which is read by index.
enum class TextureShape : std::uint8_t { buffer, line, plane, volume, lines, planes, cube, cubes };

constexpr bool is_cube(TextureShape shape) { return shape >= TextureShape::cube; }
constexpr bool has_layers(TextureShape shape) {
  return shape > TextureShape::volume && shape != TextureShape::cube;
}
// Of one layer, or of one face.
constexpr unsigned axes_of(TextureShape shape) {
  using enum TextureShape;
  return shape == volume ? 3 : shape == plane || shape >= planes ? 2 : 1;
}

}  // namespace gpumock::core
