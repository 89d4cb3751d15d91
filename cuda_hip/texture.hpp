// Texture and surface objects. The descriptions are laid out as the structs of both driver APIs.
#pragma once

#include "cuda_hip/array.hpp"

namespace gpumock::cuda_hip {

struct ResourceDescription {
  enum Type : int { array, mipmapped_array, linear, pitched };

  Type type{};
  const void* handle = nullptr;  // or the memory's address
  ElementFormat format;          // from here on, only for memory
  std::size_t width = 0;         // in bytes for linear memory
  std::size_t height = 0;
  std::size_t pitch = 0;
  int reserved[22] = {};
  unsigned flags = 0;
};

struct SamplerDescription {
  static constexpr unsigned reads_integers = 1, normalized_coordinates = 2, srgb = 0x10,
                            exact_trilinear = 0x20, seamless = 0x40;

  int addressing[3] = {};
  int filter = 0;
  unsigned flags = 0;
  unsigned anisotropy = 0;
  int level_filter = 0;
  float level_bias = 0;
  float least_level = 0;
  float greatest_level = 0;
  float border[4] = {};
  int reserved[12] = {};
};

struct ViewDescription {
  int format = 0;
  std::size_t width = 0, height = 0, depth = 0;
  unsigned first_level = 0, last_level = 0;
  unsigned first_layer = 0, last_layer = 0;
  unsigned reserved[16] = {};
};

// What a device asks of the memory under a texture.
struct TextureLimits {
  std::size_t alignment;
  std::size_t pitch_alignment;
  std::size_t linear_bytes;
  std::size_t linear_width;
  std::size_t pitched_width, pitched_height, pitch;

  std::size_t linear_width_for(const PixelFormat& format) const {
    return std::min(linear_width, linear_bytes / format.size());
  }
};

// The array or the mipmapped array that it names; null if it names memory.
Result<ArrayStorage*> array_named_by(const ArrayKinds& kinds, const ResourceDescription& resource);

class TextureHandle : public TextureObject {
 public:
  // `view` may be null. Each ends with `owner`, which is the context or the device.
  static Result<TextureHandle&> create_texture(const Kind& kind, const ArrayKinds& arrays,
                                               const TextureLimits& limits,
                                               const ResourceDescription& resource,
                                               const SamplerDescription& sampler,
                                               const ViewDescription* view, Object& owner);
  static Result<TextureHandle&> create_surface(const Kind& kind, const ArrayKinds& arrays,
                                               const ResourceDescription& resource, Object& owner);
  TextureHandle(const Kind& kind, Texture texture, const ResourceDescription& given, Object& owner);

  // As they were given, less what does not apply.
  ResourceDescription resource;
  SamplerDescription sampler;
  ViewDescription view;
};

}  // namespace gpumock::cuda_hip
