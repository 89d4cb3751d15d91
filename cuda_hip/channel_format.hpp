// How the two runtime APIs spell formats, resources and samplers. Their structs have the same
// members, so each function takes either API's.
#pragma once

#include <optional>

#include "cuda_hip/calls.hpp"
#include "cuda_hip/texture.hpp"

namespace gpumock::cuda_hip {

// By the bits of each channel and a cudaChannelFormatKind; nothing if they describe no format.
std::optional<ElementFormat> format_of_channels(const std::array<int, 4>& bits, int kind);
int channel_kind_of(const ElementFormat& format);

template <typename Channels>
Result<ElementFormat> element_format(const Channels& p, Code code) {
  const auto format = format_of_channels({p.x, p.y, p.z, p.w}, number(p.f));
  REQUIRE(format, code, "no format of kind {} has channels of {}, {}, {} and {} bits", number(p.f),
          p.x, p.y, p.z, p.w);
  return *format;
}

template <typename Channels>
Channels channels_of(const ElementFormat& format) {
  const auto bits = static_cast<int>(8 * format.pixels().take().channel_size);
  const int second = format.channels > 1 ? bits : 0;
  const int last = format.channels > 2 ? bits : 0;
  return {bits, second, last, last, static_cast<decltype(Channels::f)>(channel_kind_of(format))};
}

// `code` is for a bad format.
template <typename Resource>
Result<ResourceDescription> driver_resource(const Resource& p, Code code) {
  TRY(require_between("resType", number(p.resType), 0, ResourceDescription::pitched));
  const auto type = static_cast<ResourceDescription::Type>(p.resType);
  if (type < ResourceDescription::linear) return ResourceDescription{type, p.res.array.array};
  const auto& memory = p.res.pitch2D;
  return ResourceDescription{type,         memory.devPtr, TRY(element_format(memory.desc, code)),
                             memory.width, memory.height, memory.pitchInBytes};
}

template <typename Resource>
Resource runtime_resource(const ResourceDescription& p) {
  Resource resource;
  std::memset(&resource, 0, sizeof resource);
  resource.resType = static_cast<decltype(resource.resType)>(p.type);
  auto& memory = resource.res.pitch2D;
  memory.devPtr = const_cast<void*>(p.handle);
  if (p.type >= ResourceDescription::linear)
    memory = {memory.devPtr, channels_of<decltype(memory.desc)>(p.format), p.width, p.height,
              p.pitch};
  return resource;
}

template <typename Sampler>
SamplerDescription driver_sampler(const Sampler& p, const PixelFormat& format) {
  using Driver = SamplerDescription;
  Driver sampler{{number(p.addressMode[0]), number(p.addressMode[1]), number(p.addressMode[2])},
                 number(p.filterMode),
                 (number(p.readMode) == 0 && format.holds_integers() ? Driver::reads_integers : 0) |
                     (p.normalizedCoords != 0 ? Driver::normalized_coordinates : 0) |
                     (p.sRGB != 0 ? Driver::srgb : 0),
                 p.maxAnisotropy,
                 number(p.mipmapFilterMode),
                 p.mipmapLevelBias,
                 p.minMipmapLevelClamp,
                 p.maxMipmapLevelClamp};
  std::ranges::copy(p.borderColor, sampler.border);
  return sampler;
}

template <typename Sampler>
Sampler runtime_sampler(const SamplerDescription& p, const PixelFormat& format) {
  const auto has = [&](unsigned flag) { return (p.flags & flag) != 0 ? 1 : 0; };
  const auto set = []<typename Enum>(Enum& member, int value) {
    member = static_cast<Enum>(value);
  };
  const bool is_normalized = format.encoding != Encoding::real && format.channel_size < 4 &&
                             has(SamplerDescription::reads_integers) == 0;
  Sampler sampler{};
  for (int axis = 0; axis < 3; ++axis) set(sampler.addressMode[axis], p.addressing[axis]);
  set(sampler.filterMode, p.filter);
  set(sampler.readMode, is_normalized ? 1 : 0);
  sampler.sRGB = has(SamplerDescription::srgb);
  std::ranges::copy(p.border, sampler.borderColor);
  sampler.normalizedCoords = has(SamplerDescription::normalized_coordinates);
  sampler.maxAnisotropy = p.anisotropy;
  set(sampler.mipmapFilterMode, p.level_filter);
  sampler.mipmapLevelBias = p.level_bias;
  sampler.minMipmapLevelClamp = p.least_level;
  sampler.maxMipmapLevelClamp = p.greatest_level;
  return sampler;
}

}  // namespace gpumock::cuda_hip
