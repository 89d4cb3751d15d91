// The entries of a vector clock: the latest stamp on each lane, in a binary trie keyed by lane id.
// A node's stamps never change, so clocks share branches, and a join takes time only where its two
// sides differ.
#pragma once

#include "core/order/lane.hpp"

namespace gpumock::core {

class Frontier : public RefCounted {
 public:
  // Describes the task whose clock is being built, so that the join can skip what is redundant.
  struct Joiner {
    HostTime time = 0;       // stamps that the host knew of by then are left out
    std::uint64_t lane = 0;  // the lane it continues, or 0; skips what that lane has joined
  };

  explicit Frontier(Stamp stamp) : prefix_(stamp.lane->id), stamp_(std::move(stamp)) {}
  // Null stands for a frontier with no stamp.
  static Ref<Frontier> join(Frontier* base, Frontier* added, const Joiner& joiner);

  bool includes(const Stamp& stamp) const;
  // A lane whose last task is in this frontier, so that a new task may continue it; null if there
  // is none.
  Lane* find_open_lane();

  // Marks every stamp as known to the host. `visit` gets each one that may not have been known.
  template <typename Visit>
  void become_known(HostTime now, Visit visit) {
    if (known_since_ != 0) return;
    known_since_ = now;
    if (is_leaf()) return visit(stamp_);
    for (const Ref<Frontier>& half : halves_) half->become_known(now, visit);
  }

 private:
  Frontier(Ref<Frontier> one, Ref<Frontier> other);

  static Ref<Frontier> merge(Frontier* base, Frontier* added, const Joiner& joiner);
  bool is_leaf() const { return bit_ == 0; }
  bool was_known(HostTime time) const {
    return is_leaf() ? stamp_.was_known(time) : known_since_ != 0 && known_since_ <= time;
  }
  // The part of `other`, which has no higher bit, that belongs in one half; null if there is none.
  Frontier* part_of(Frontier& other, int half) const;

  std::uint64_t prefix_;   // a lane id; all ids in this subtree match it above `bit_`
  std::uint64_t bit_ = 0;  // the id bit that chooses the half; 0 in a leaf
  Ref<Frontier> halves_[2];
  Stamp stamp_;  // of a leaf
  HostTime known_since_ = 0;
  std::uint64_t last_joined_by_ = 0;  // a lane id
  bool has_open_lane_ = true;
};

}  // namespace gpumock::core
