// The texture and surface objects of CUDA and HIP, as far as a kernel needs to know them.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/ledger/object.hpp"
#include "core/sim/pixel.hpp"
#include "core/sim/texture_shape.hpp"

namespace gpumock::core {

struct Texture {
  enum class Addressing : std::uint8_t { wrap, clamp, mirror, border };

  struct Level {
    std::uint64_t address = 0;
    std::array<std::uint32_t, 3> size{1, 1, 1};  // the last counts slices, layers or faces
    std::size_t row_pitch = 0;
    std::size_t slice_pitch = 0;
  };

  TextureShape shape{};
  PixelFormat format;  // as it is read
  std::vector<Level> levels;

  std::array<Addressing, 3> addressing{};
  bool has_normalized_coordinates = false;
  bool is_filtered = false;
  bool is_filtered_between_levels = false;
  bool is_seamless = false;
  bool is_anisotropic = false;
  float level_bias = 0;
  float least_level = 0;
  float greatest_level = 0;
  Color border{};
};

// A kernel names it by the value of its handle. It keeps no memory alive.
class TextureObject : public Object {
 public:
  // Live, or lately destroyed; null if the value is neither.
  static TextureObject* find(std::uint64_t handle);

  const Texture& texture() const { return texture_; }
  // For a destroyed object: whether the task with that sequence number was submitted before the
  // destruction.
  bool was_live_for(std::uint64_t sequence) const { return sequence <= last_sequence_; }

 protected:
  TextureObject(const Kind& kind, Texture texture) : Object(kind), texture_(std::move(texture)) {}

  void on_death() override;

 private:
  const Texture texture_;
  std::uint64_t last_sequence_ = 0;
};

}  // namespace gpumock::core
