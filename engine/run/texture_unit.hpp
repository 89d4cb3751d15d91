// A texture or a surface object as one thread uses it, with the arithmetic of NVIDIA's hardware.
#pragma once

#include "core/sim/texture.hpp"
#include "engine/run/fault.hpp"
#include "engine/run/texel_filter.hpp"
#include "engine/texture_form.hpp"

namespace gpumock::engine {

class Worker;

class TextureUnit {
 public:
  // The launch must keep the object.
  TextureUnit(Worker& worker, const core::TextureObject& object);

  std::optional<Fault> perform(std::uint32_t site, std::size_t item, TextureForm form,
                               TextureOperands& operands);

 private:
  using Level = core::Texture::Level;
  using Element = std::array<std::int64_t, 3>;
  class Sampling;

  // `place` has its x in bytes.
  std::byte* touch(const Level& level, const Element& place, std::size_t bytes) const;
  std::optional<Fault> use_surface(TextureForm form, TextureOperands& operands) const;
  std::uint32_t query(TextureForm form, const TextureOperands& operands) const;

  Worker& worker_;
  const core::TextureObject& object_;
  const core::Texture& texture_;
  Texel border_;
  // Of the call under way.
  std::uint32_t site_ = 0;
  std::size_t item_ = 0;
};

}  // namespace gpumock::engine
