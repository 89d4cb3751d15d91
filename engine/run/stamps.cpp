#include "engine/run/stamps.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace gpumock::engine {
namespace {

constexpr std::size_t max_occasions = 1'048'576;
constexpr std::size_t plane_slab_bytes = std::size_t{64} << 10;
// A profile may allow groups of any size, and some stamps must be left to tell occasions apart.
constexpr unsigned most_item_bits = 24;

}  // namespace

void Stamps::begin(std::size_t group_size) {
  item_bits_ = std::min<unsigned>(std::bit_width(group_size - 1), most_item_bits);
  horizon_.item_mask = (1 << item_bits_) - 1;
  forget();
}

void Stamps::forget() {
  occasions_.clear();
  if (!has_room_for(2)) {
    for (const auto& slab : slabs_) std::memset(slab.get(), 0, plane_slab_bytes);
    std::ranges::fill(by_site_, 0);
    next_ = 1;
    ++generation_;
  }
  next_ = (next_ + horizon_.item_mask) & ~horizon_.item_mask;
  horizon_.first = next_;
  enter_other_group();
  start_stretch();
}

bool Stamps::has_room_for(std::size_t occasions) const {
  return occasions_.size() + occasions <= max_occasions &&
         next_ + (occasions << item_bits_) <= INT32_MAX;
}

Stamp Stamps::add(const Occasion& occasion) {
  if (!has_room_for(1)) forget();
  occasions_.push_back(occasion);
  return std::exchange(next_, next_ + (1 << item_bits_));
}

std::optional<Stamp> Stamps::adopt(const Stamps& other) {
  if (!has_room_for(other.occasions_.size())) return std::nullopt;
  const Stamp distance = next_ - other.horizon_.first;
  occasions_.insert(occasions_.end(), other.occasions_.begin(), other.occasions_.end());
  next_ += other.next_ - other.horizon_.first;
  enter_other_group();
  start_stretch();
  return distance;
}

Stamp* Stamps::take_plane(unsigned shift) {
  std::vector<Stamp*>& spare = spare_planes_[shift];
  if (spare.empty()) {
    std::byte* slab = slabs_.emplace_back(make_zeros<std::byte>(plane_slab_bytes)).get();
    for (std::size_t end = plane_slab_bytes; end > 0; end -= plane_bytes(shift))
      spare.push_back(reinterpret_cast<Stamp*>(slab + end - plane_bytes(shift)));
  }
  bytes_in_use_ += plane_bytes(shift);
  Stamp* plane = spare.back();
  spare.pop_back();
  return plane;
}

void Stamps::give_back_plane(Stamp* plane, unsigned shift, bool are_forgotten) {
  if (!are_forgotten) std::memset(plane, 0, plane_bytes(shift));
  bytes_in_use_ -= plane_bytes(shift);
  spare_planes_[shift].push_back(plane);
}

void Stamps::keep_at_most(std::size_t bytes) {
  if (slabs_.size() * plane_slab_bytes + occasions_.capacity() * sizeof(Occasion) <= bytes) return;
  slabs_.clear();
  spare_planes_ = {};
  occasions_ = std::vector<Occasion>();
}

}  // namespace gpumock::engine
