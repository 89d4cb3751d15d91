// An image as one thread reads and writes it, by the rules of the OpenCL specification.
#pragma once

#include "core/sim/command.hpp"
#include "engine/abi.hpp"
#include "engine/plan.hpp"
#include "engine/run/pixel_reader.hpp"

namespace gpumock::engine {

class Worker;

class Image {
 public:
  using Element = std::array<std::int64_t, 3>;

  Image(Worker& worker, const core::Argument& argument, const abi::Region& region);

  const core::ImageLayout& layout() const { return layout_; }
  // Returns false if the element is outside the image, and no sampler says what it is then.
  bool perform(Site::Kind kind, std::uint32_t site, std::size_t item, std::uint32_t sampler,
               abi::ImageOperands& operands);
  const Element& missed_element() const { return missed_; }

 private:
  Element element_at(const abi::ImageOperands& operands) const;
  bool is_inside(const Element& element) const;
  std::byte* touch(const Element& element, core::AccessKind kind) const;
  Channels fetch(const Element& element) const;
  Channels blend(const Element& near, const Element& far,
                 const std::array<float, 3>& weights) const;
  bool sample(bool has_real_coordinates, std::uint32_t sampler, abi::ImageOperands& operands);

  Worker& worker_;
  const core::ImageLayout& layout_;
  const abi::Region& region_;
  PixelReader reader_;
  std::array<std::size_t, 3> pitches_;
  unsigned axes_;  // with that of an array's layers
  Element missed_{};
  // Of the call under way.
  std::uint32_t site_ = 0;
  std::size_t item_ = 0;
};

}  // namespace gpumock::engine
