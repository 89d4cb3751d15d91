#include "engine/run/images.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "engine/run/worker.hpp"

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

Image::Image(Worker& worker, const core::Argument& argument, const abi::Region& region)
    : worker_(worker),
      layout_(*argument.image),
      region_(region),
      reader_(layout_.format),
      pitches_{layout_.format.size(), argument.memory.row_pitch, argument.memory.slice_pitch},
      axes_(layout_.dimensions + (layout_.is_array ? 1 : 0)) {}

Image::Element Image::element_at(const abi::ImageOperands& operands) const {
  const auto along = [&](unsigned axis) {
    return axis < axes_ ? static_cast<std::int32_t>(operands.coordinates[axis]) : 0;
  };
  return {along(0), along(1), along(2)};
}

bool Image::is_inside(const Element& element) const {
  const auto fits = [&](std::size_t axis) {
    return static_cast<std::size_t>(element[axis]) < layout_.bounds[axis];
  };
  return fits(0) && fits(1) && fits(2);
}

std::byte* Image::touch(const Element& element, core::AccessKind kind) const {
  const std::uint64_t address = region_.begin + element[0] * pitches_[0] +
                                element[1] * pitches_[1] + element[2] * pitches_[2];
  worker_.touch(region_, site_, kind, item_, address, pitches_[0]);
  return reinterpret_cast<std::byte*>(address + region_.to_host);
}

Channels Image::fetch(const Element& element) const {
  return is_inside(element) ? reader_.read(touch(element, core::AccessKind::read))
                            : reader_.border();
}

// The weights are those of `far`.
Channels Image::blend(const Element& near, const Element& far,
                      const std::array<float, 3>& weights) const {
  using Sum [[gnu::vector_size(16)]] = float;
  Sum sum{};
  for (unsigned corner = 0; corner < 1U << layout_.dimensions; ++corner) {
    const auto side = [&](unsigned axis) {
      return (corner >> axis & 1) != 0 ? far[axis] : near[axis];
    };
    const auto share = [&](unsigned axis) {
      return (corner >> axis & 1) != 0 ? weights[axis] : 1 - weights[axis];
    };
    const float weight = share(0) * share(1) * share(2);
    // With none, it is no part of the result, nor of the footprint.
    if (weight != 0) sum += weight * std::bit_cast<Sum>(fetch({side(0), side(1), side(2)}));
  }
  return std::bit_cast<Channels>(sum);
}

[[gnu::noinline, gnu::flatten]] bool Image::sample(bool has_real_coordinates, std::uint32_t sampler,
                                                   abi::ImageOperands& operands) {
  const std::uint32_t addressing = sampler & sampling::addressing_mask;
  const bool is_linear =
      has_real_coordinates && (sampler & sampling::linear) != 0 && !layout_.format.holds_integers();
  Element near = missed_ = element_at(operands);
  Element far{};
  std::array<float, 3> weights{};
  bool is_defined = true;
  for (unsigned axis = 0; axis < layout_.dimensions; ++axis) {
    const auto size = static_cast<std::int64_t>(layout_.bounds[axis]);
    if (has_real_coordinates) {
      const float position = unnormalised(std::bit_cast<float>(operands.coordinates[axis]),
                                          static_cast<float>(size), sampler);
      // The far edge is a coordinate of the image, though no element starts there.
      missed_[axis] = position == static_cast<float>(size) ? size - 1 : floor_of(position);
      near[axis] = floor_of(is_linear ? position - 0.5F : position);
      weights[axis] = position - 0.5F - static_cast<float>(near[axis]);
      far[axis] = addressed(near[axis] + 1, size, addressing);
    }
    is_defined = is_defined && (addressing != sampling::address_none ||
                                (missed_[axis] >= 0 && missed_[axis] < size));
    near[axis] = addressed(near[axis], size, addressing);
  }
  if (const unsigned axis = layout_.dimensions; layout_.is_array) {
    if (has_real_coordinates)
      missed_[axis] = floor_of(std::nearbyint(std::bit_cast<float>(operands.coordinates[axis])));
    near[axis] = addressed(missed_[axis], static_cast<std::int64_t>(layout_.bounds[axis]),
                           sampling::clamp_to_edge);
  }
  const Channels color = !is_defined ? Channels{}
                         : is_linear ? blend(near, far, weights)
                                     : fetch(near);
  std::memcpy(operands.color, &color, sizeof color);
  return is_defined;
}

bool Image::perform(Site::Kind kind, std::uint32_t site, std::size_t item, std::uint32_t sampler,
                    abi::ImageOperands& operands) {
  site_ = site;
  item_ = item;
  const Element element = element_at(operands);
  if (kind == Site::Kind::image_read && is_inside(element)) {
    const Channels color = fetch(element);
    std::memcpy(operands.color, &color, sizeof color);
  } else if (kind == Site::Kind::image_query) {
    std::ranges::copy(layout_.bounds, operands.bounds);
    operands.channel_order = layout_.channel_order;
    operands.channel_type = layout_.channel_type;
  } else if (kind != Site::Kind::image_write) {
    return sample(kind == Site::Kind::image_sample, sampler, operands);
  } else if (is_inside(element)) {
    layout_.format.encode(std::bit_cast<core::Color>(operands.color),
                          touch(element, core::AccessKind::write));
  } else {
    missed_ = element;
    return false;
  }
  return true;
}

}  // namespace gpumock::engine
