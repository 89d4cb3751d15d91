// What the lanes of a warp compute together, once they have all come.
#pragma once

#include <bit>
#include <cstring>

#include "engine/abi.hpp"
#include "engine/plan.hpp"

namespace gpumock::engine {

// The abi::Exchange of each lane of a warp.
class WarpSlots {
 public:
  WarpSlots(std::byte* first, std::size_t stride) : first_(first), stride_(stride) {}

  std::uint32_t operand(unsigned lane) const { return static_cast<std::uint32_t>(of(lane).other); }
  std::uint32_t mask(unsigned lane) const { return of(lane).other >> 32; }
  std::byte* bytes(unsigned lane) const {
    return first_ + lane * stride_ + offsetof(abi::Exchange, value);
  }

  template <typename T>
  T get(unsigned lane) const {
    T value;
    std::memcpy(&value, bytes(lane), sizeof value);
    return value;
  }
  template <typename T>
  void set(unsigned lane, const T& value) const {
    std::memcpy(bytes(lane), &value, sizeof value);
  }

 private:
  const abi::Exchange& of(unsigned lane) const {
    return *reinterpret_cast<const abi::Exchange*>(first_ + lane * stride_);
  }

  std::byte* first_;
  std::size_t stride_;
};

template <typename Visit>
[[gnu::always_inline]] inline void for_each_lane(std::uint32_t lanes, Visit visit) {
  if (lanes == UINT32_MAX) {
    for (unsigned lane = 0; lane < abi::warp_size; ++lane) visit(lane);
    return;
  }
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

void compute_warp_function(const Point& point, const WarpSlots& slots, std::uint32_t lanes);
void multiply_matrices(const Point& point, const WarpSlots& slots, std::uint32_t lanes);

}  // namespace gpumock::engine
