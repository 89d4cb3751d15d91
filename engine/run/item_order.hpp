// Happens-before between the work-items of one launch.
//
// One thread runs them, so one counter can time all accesses. Besides barriers, an access is
// ordered before another work-item's if its warp has since *published* it by a fence, and the
// other's warp has *acquired* a flag that was *signalled* after the access. That covers every case
// in which the language orders the two, and a few more.
#pragma once

#include <unordered_map>

#include "engine/run/stamps.hpp"

namespace gpumock::engine {

// The state of one group. Times left by an earlier group order nothing, so few need resetting.
struct GroupOrder {
  struct Warp {
    std::uint64_t published = 0;  // to its own group
    std::uint64_t acquired = 0;
  };

  std::uint64_t unit = 0;
  std::uint64_t last_barrier = 0;
  bool has_published = false;
  std::vector<std::uint64_t> last_meetings;  // when each work-item last synchronised with its warp
  std::vector<Warp> warps;
};

// "Warp" stands for a sub-group too.
class ItemOrder {
 public:
  void begin(const Plan& plan, std::size_t group_size, std::size_t warp_size);
  void start_group(GroupOrder& group, std::uint64_t unit) const;
  // Makes it the running group. Returns whether that is a change.
  bool enter(GroupOrder& group);

  std::uint64_t now() const { return now_; }
  std::uint64_t unit() const { return unit_; }
  bool are_in_one_warp(std::size_t item, std::size_t other) const {
    return warp_of(item) == warp_of(other);
  }
  // Whether `other`'s access on that occasion comes before what `item` of the running group does.
  bool is_before(const Occasion& occasion, std::size_t other, std::size_t item) const;

  // Each of these is for the running group. The caller must tell the stamps that time has passed.
  void pass_barrier();
  void meet(std::size_t first, std::size_t end);
  void publish(std::size_t item, bool is_for_all_groups);
  // Acquires all that has been published so far, as at a barrier of only some warps.
  void acquire_all(std::size_t item) { group_->warps[warp_of(item)].acquired = now_; }
  // `flag` identifies the word. It is hashed, so two words may collide, which can only hide a race.
  void acquire(std::size_t item, std::size_t flag);
  void signal(std::size_t item, std::size_t flag);

 private:
  std::size_t warp_of(std::size_t item) const { return item >> warp_bits_; }

  bool is_fine_ = false;
  bool barriers_publish_ = false;
  std::size_t group_size_ = 0;
  unsigned warp_bits_ = 0;

  std::uint64_t now_ = 1;
  GroupOrder* group_ = nullptr;
  std::uint64_t unit_ = 0;
  std::unordered_map<std::uint64_t, std::vector<std::uint64_t>> published_;  // by unit and warp
  std::vector<std::uint64_t> signals_;
};

}  // namespace gpumock::engine
