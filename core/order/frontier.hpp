// The latest stamp of each of some lanes, as a binary trie by lane id. Its stamps never change, so
// clocks share its branches, and a join costs what the two sides differ by, not what they hold.
#pragma once

#include "core/order/lane.hpp"

namespace gpumock::core {

class Frontier : public RefCounted {
 public:
  // For the task whose clock a join makes.
  struct Joiner {
    HostTime time = 0;       // what the host knew by then is left out
    std::uint64_t lane = 0;  // if it continues one: what its earlier tasks took in is passed over
  };

  explicit Frontier(Stamp stamp) : prefix_(stamp.lane->id), stamp_(std::move(stamp)) {}
  // Null stands for a frontier with no stamp.
  static Ref<Frontier> join(Frontier* base, Frontier* added, const Joiner& joiner);

  bool includes(const Stamp& stamp) const;
  // A lane that still ends here; null if there is none.
  Lane* find_open_lane();

  // The host learns all of it. `visit` gets each stamp that it may not have known.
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

  std::uint64_t prefix_;   // a lane id: those below agree with it above `bit_`
  std::uint64_t bit_ = 0;  // that tells the halves apart
  Ref<Frontier> halves_[2];
  Stamp stamp_;  // of a leaf
  HostTime known_since_ = 0;
  std::uint64_t last_joined_by_ = 0;  // a lane
  bool has_open_lane_ = true;
};

}  // namespace gpumock::core
