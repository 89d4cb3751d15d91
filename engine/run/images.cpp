#include "engine/run/images.hpp"

#include <bit>
#include <cmath>

namespace gpumock::engine {
namespace {

namespace sampling = core::sampling;

// Also of a number that is huge, or none.
std::int64_t floor_of(float value) {
  constexpr float far_outside = 0x1p40F;
  const float bounded = value > -far_outside ? std::min(value, far_outside) : -far_outside;
  const auto truncated = static_cast<std::int64_t>(bounded);
  return truncated - (static_cast<float>(truncated) > bounded ? 1 : 0);
}

float unnormalised(float coordinate, float size, std::uint32_t sampler) {
  if ((sampler & sampling::normalized) == 0) return coordinate;
  switch (sampler & sampling::addressing_mask) {
    case sampling::repeat:
      return (coordinate - std::floor(coordinate)) * size;
    case sampling::mirrored_repeat:
      return std::fabs(coordinate - 2 * std::nearbyint(0.5F * coordinate)) * size;
    default:
      return coordinate * size;
  }
}

std::int64_t addressed(std::int64_t index, std::int64_t size, std::uint32_t addressing) {
  if (index >= 0 && index < size) return index;
  if (addressing == sampling::repeat) return (index % size + size) % size;
  return addressing == sampling::clamp ? index : std::clamp<std::int64_t>(index, 0, size - 1);
}

}  // namespace

bool ImageAccess::is_inside(const Element& element) const {
  const auto fits = [&](std::size_t axis) {
    return static_cast<std::size_t>(element[axis]) < layout_.bounds[axis];
  };
  return fits(0) && fits(1) && fits(2);
}

std::byte* ImageAccess::touch(const Element& element, core::AccessKind kind) const {
  const std::size_t size = layout_.format.size();
  const std::uint64_t address = region_.begin + element[0] * size + element[1] * place_.row_pitch +
                                element[2] * place_.slice_pitch;
  worker_.mark(region_, kind, address, size);
  return reinterpret_cast<std::byte*>(address + region_.to_host);
}

core::Color ImageAccess::fetch(const Element& element) const {
  return is_inside(element) ? layout_.format.decode(touch(element, core::AccessKind::read))
                            : layout_.format.border();
}

// Between element_ and `far`, with the weights of the latter.
core::Color ImageAccess::blend(const Element& far, const std::array<float, 3>& weights) const {
  std::array<float, 4> sum{};
  for (unsigned corner = 0; corner < 1U << layout_.dimensions; ++corner) {
    Element element = element_;
    float weight = 1;
    for (unsigned axis = 0; axis < layout_.dimensions; ++axis) {
      const bool is_far = (corner >> axis & 1) != 0;
      if (is_far) element[axis] = far[axis];
      weight *= is_far ? weights[axis] : 1 - weights[axis];
    }
    // Such an element is no part of the result, nor of the footprint.
    if (weight == 0) continue;
    const auto color = std::bit_cast<std::array<float, 4>>(fetch(element));
    for (std::size_t channel = 0; channel < sum.size(); ++channel)
      sum[channel] += weight * color[channel];
  }
  return std::bit_cast<core::Color>(sum);
}

bool ImageAccess::sample(bool has_real_coordinates, std::uint32_t sampler) {
  const std::uint32_t addressing = sampler & sampling::addressing_mask;
  const bool is_linear =
      has_real_coordinates && (sampler & sampling::linear) != 0 && !layout_.format.holds_integers();
  Element missed = element_;
  Element far{};
  std::array<float, 3> weights{};
  bool is_defined = true;
  for (unsigned axis = 0; axis < layout_.dimensions; ++axis) {
    const auto size = static_cast<std::int64_t>(layout_.bounds[axis]);
    if (has_real_coordinates) {
      const float position = unnormalised(std::bit_cast<float>(operands_.coordinates[axis]),
                                          static_cast<float>(size), sampler);
      // The far edge is a coordinate of the image, though no element starts there.
      missed[axis] = position == static_cast<float>(size) ? size - 1 : floor_of(position);
      element_[axis] = floor_of(is_linear ? position - 0.5F : position);
      weights[axis] = position - 0.5F - static_cast<float>(element_[axis]);
      far[axis] = addressed(element_[axis] + 1, size, addressing);
    }
    is_defined = is_defined && (addressing != sampling::address_none ||
                                (missed[axis] >= 0 && missed[axis] < size));
    element_[axis] = addressed(element_[axis], size, addressing);
  }
  if (const unsigned axis = layout_.dimensions; layout_.is_array) {
    if (has_real_coordinates)
      missed[axis] = floor_of(std::nearbyint(std::bit_cast<float>(operands_.coordinates[axis])));
    element_[axis] = addressed(missed[axis], static_cast<std::int64_t>(layout_.bounds[axis]),
                               sampling::clamp_to_edge);
  }
  std::ranges::copy(!is_defined ? core::Color{}
                    : is_linear ? blend(far, weights)
                                : fetch(element_),
                    operands_.color);
  element_ = missed;
  return is_defined;
}

bool ImageAccess::perform(Site::Kind kind, std::uint32_t sampler) {
  if (kind == Site::Kind::image_query) {
    std::ranges::copy(layout_.bounds, operands_.bounds);
    operands_.channel_order = layout_.channel_order;
    operands_.channel_type = layout_.channel_type;
    return true;
  }
  for (unsigned axis = 0; axis < layout_.dimensions + (layout_.is_array ? 1 : 0); ++axis)
    element_[axis] = static_cast<std::int32_t>(operands_.coordinates[axis]);
  if (kind != Site::Kind::image_write) return sample(kind == Site::Kind::image_sample, sampler);
  if (!is_inside(element_)) return false;
  layout_.format.encode(std::bit_cast<core::Color>(operands_.color),
                        touch(element_, core::AccessKind::write));
  return true;
}

}  // namespace gpumock::engine
