// One read, write or query of an image, by the rules of the OpenCL specification.
#pragma once

#include "engine/run/worker.hpp"

namespace gpumock::engine {

class ImageAccess {
 public:
  ImageAccess(Worker& worker, const core::Argument& image, const abi::Region& region,
              abi::ImageOperands& operands)
      : worker_(worker),
        place_(image.memory),
        layout_(*image.image),
        region_(region),
        operands_(operands) {}

  // Returns false if the element is outside the image, and no sampler says what it is then.
  bool perform(Site::Kind kind, std::uint32_t sampler);
  const std::array<std::int64_t, 3>& missed_element() const { return element_; }

 private:
  using Element = std::array<std::int64_t, 3>;

  bool is_inside(const Element& element) const;
  std::byte* touch(const Element& element, core::AccessKind kind) const;
  core::Color fetch(const Element& element) const;
  core::Color blend(const Element& far, const std::array<float, 3>& weights) const;
  bool sample(bool has_real_coordinates, std::uint32_t sampler);

  Worker& worker_;
  const core::Place& place_;
  const core::ImageLayout& layout_;
  const abi::Region& region_;
  abi::ImageOperands& operands_;
  Element element_{};
};

}  // namespace gpumock::engine
