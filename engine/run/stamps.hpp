// A stamp identifies an access in 31 bits: its work-item, its site and its time. A site gets a new
// block of stamps, one for each work-item of the group, the first time it is reached after any
// synchronisation. Stamps only increase, so raising the lowest valid stamp forgets them all.
#pragma once

#include <cstring>

#include "engine/plan.hpp"
#include "engine/run/marks.hpp"

namespace gpumock::engine {

using Stamp = std::int32_t;

// What the stamps of one block have in common.
struct Occasion {
  std::uint64_t unit = 0;  // the group, or the first work-item of the tile
  std::uint64_t time = 0;
  const Plan* code = nullptr;
  std::uint32_t site = 0;
  Sharing sharing{};
  bool is_repeat = false;  // a write of the value that another work-item had just written
};

// The bounds by which most stamps are quickly seen not to race with a work-item of the running
// group.
struct Horizon {
  Stamp first = 0;           // lower ones are forgotten
  Stamp own_from = 0;        // the running group's stamps start here
  Stamp ordered_before = 0;  // its stamps below this precede its last barrier
  Stamp item_mask = 0;

  // With no branch, so that loops over stamps are vectorised.
  bool is_clear(Stamp stamp, Stamp item) const {
    // NOLINTNEXTLINE(readability-implicit-bool-conversion)
    return (stamp < first) |
           ((stamp >= own_from) & ((stamp < ordered_before) | ((stamp & item_mask) == item)));
  }
};

class Stamps {
 public:
  // For a launch.
  void begin(std::size_t group_size);
  // For another variant of the kernel.
  void renumber_sites(std::size_t count) {
    if (by_site_.size() < 2 * count) by_site_.resize(2 * count);
    pass_time();
  }
  void forget();
  // From now on, sites get new blocks.
  void pass_time() { current_from_ = next_; }
  void enter_other_group() { horizon_.own_from = horizon_.ordered_before = current_from_ = next_; }
  void pass_barrier() { horizon_.ordered_before = current_from_ = next_; }
  void start_stretch() { stretch_from_ = current_from_ = next_; }

  const Horizon& horizon() const { return horizon_; }
  // Rises when the numbers have run out, and start again.
  unsigned generation() const { return generation_; }
  Stamp stretch_from() const { return stretch_from_; }
  const Occasion& occasion_of(Stamp stamp) const {
    return occasions_[(stamp - horizon_.first) >> item_bits_];
  }
  // The stamp for work-item 0 on that occasion. If stamps have run out, this forgets all earlier
  // ones.
  Stamp stamp_for(const Occasion& occasion) {
    Stamp& known = by_site_[2 * occasion.site + (occasion.is_repeat ? 1 : 0)];
    return known >= current_from_ ? known : known = add(occasion);
  }
  // The same for an access that is not a repeat, or 0 if the site needs a new block.
  Stamp known_stamp_for(std::uint32_t site) const {
    const Stamp known = by_site_[std::size_t{2} * site];
    return known >= current_from_ ? known : 0;
  }
  // Appends the other's occasions, and returns the offset to add to its stamps. Empty if they do
  // not fit.
  std::optional<Stamp> adopt(const Stamps& other);

  // Allocates a page's stamps, one for each `1 << shift` bytes. All start out as forgotten stamps.
  Stamp* take_plane(unsigned shift);
  void give_back_plane(Stamp* plane, unsigned shift, bool are_forgotten);
  std::size_t bytes_in_use() const { return bytes_in_use_; }
  // Frees the pooled memory if it exceeds `bytes`. No plane may be in use.
  void keep_at_most(std::size_t bytes);

  static constexpr std::size_t plane_bytes(unsigned shift) {
    return sizeof(Stamp) * Marks::page_bytes >> shift;
  }

 private:
  Stamp add(const Occasion& occasion);
  bool has_room_for(std::size_t occasions) const;

  Horizon horizon_;
  unsigned item_bits_ = 0;
  unsigned generation_ = 0;
  Stamp next_ = 1;
  Stamp current_from_ = 1;
  Stamp stretch_from_ = 1;
  std::vector<Occasion> occasions_;
  std::vector<Stamp> by_site_;

  std::vector<std::unique_ptr<std::byte[], Free>> slabs_;
  std::array<std::vector<Stamp*>, 3> spare_planes_;  // by shift
  std::size_t bytes_in_use_ = 0;
};

}  // namespace gpumock::engine
