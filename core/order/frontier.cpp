#include "core/order/frontier.hpp"

#include <algorithm>
#include <bit>

namespace gpumock::core {

Frontier::Frontier(Ref<Frontier> one, Ref<Frontier> other)
    : prefix_(one->prefix_), bit_(std::bit_floor(one->prefix_ ^ other->prefix_)) {
  const bool is_upper = (prefix_ & bit_) != 0;
  halves_[is_upper ? 1 : 0] = std::move(one);
  halves_[is_upper ? 0 : 1] = std::move(other);
}

Frontier* Frontier::part_of(Frontier& other, int half) const {
  if (other.bit_ == bit_) return other.halves_[half].get();
  return ((other.prefix_ & bit_) != 0) == (half == 1) ? &other : nullptr;
}

Ref<Frontier> Frontier::join(Frontier* base, Frontier* added, const Joiner& joiner) {
  if (base && base->was_known(joiner.time)) base = nullptr;
  if (!added || added == base || added->was_known(joiner.time)) return base;
  if (joiner.lane != 0 && added->last_joined_by_ == joiner.lane) return base;
  Ref<Frontier> joined = base ? merge(base, added, joiner) : Ref(added);
  if (joiner.lane != 0) added->last_joined_by_ = joiner.lane;
  return joined;
}

Ref<Frontier> Frontier::merge(Frontier* base, Frontier* added, const Joiner& joiner) {
  const Frontier& wider = base->bit_ > added->bit_ ? *base : *added;
  if (std::bit_floor(base->prefix_ ^ added->prefix_) > wider.bit_) return new Frontier(base, added);
  if (wider.is_leaf()) return base->stamp_.position > added->stamp_.position ? base : added;

  Ref<Frontier> lower = join(wider.part_of(*base, 0), wider.part_of(*added, 0), joiner);
  Ref<Frontier> upper = join(wider.part_of(*base, 1), wider.part_of(*added, 1), joiner);
  if (!lower || !upper) return lower ? lower : upper;
  for (Frontier* same : {added, base}) {
    if (same->halves_[0].get() == lower.get() && same->halves_[1].get() == upper.get()) return same;
  }
  return new Frontier(std::move(lower), std::move(upper));
}

bool Frontier::includes(const Stamp& stamp) const {
  const Frontier* node = this;
  while (!node->is_leaf()) node = node->halves_[(stamp.lane->id & node->bit_) != 0 ? 1 : 0].get();
  return node->prefix_ == stamp.lane->id && node->stamp_.position >= stamp.position;
}

Lane* Frontier::find_open_lane() {
  if (is_leaf()) return stamp_.ends_its_lane() ? stamp_.lane.get() : nullptr;
  if (!has_open_lane_) return nullptr;
  for (const Ref<Frontier>& half : halves_) {
    if (Lane* lane = half->find_open_lane()) return lane;
  }
  has_open_lane_ = false;
  return nullptr;
}

}  // namespace gpumock::core
