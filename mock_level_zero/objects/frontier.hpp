// The order of a list's commands: they start in order, and only barriers wait for earlier ones.
#pragma once

#include <vector>

#include "core/sim/executor.hpp"

namespace gpumock::level_zero {

inline constexpr core::Ordering full_barrier{.after_earlier = true, .before_later = true};

// What the next command must wait for. An item is a task, or a node of a recording.
template <typename Item>
class Frontier {
 public:
  using Items = core::BlockVector<Item>;

  // When these have finished, everything has.
  const Items& ends() const { return ends_; }
  const Items& needs(core::Ordering ordering) const {
    return ordering.after_earlier ? ends_ : barrier_;
  }

  // The items are the ends of something that waited for needs(ordering).
  void add(const Items& items, core::Ordering ordering) {
    if (ordering.after_earlier) {
      ends_.clear();
    } else if (barrier_is_last_) {
      ends_.resize(ends_.size() - barrier_.size());
    }
    ends_.insert(ends_.end(), items.begin(), items.end());
    if (ordering.before_later) barrier_ = items;
    barrier_is_last_ = ordering.before_later;
  }

  // Forgets the ends that nothing need wait for any more, whenever their number has doubled.
  template <typename IsSettled>
  void prune(IsSettled is_settled) {
    if (barrier_is_last_ || ends_.size() < 2 * ends_after_pruning_ + 64) return;
    std::erase_if(ends_, is_settled);
    ends_after_pruning_ = ends_.size();
  }

 private:
  Items barrier_;
  Items ends_;
  bool barrier_is_last_ = false;
  std::size_t ends_after_pruning_ = 0;
};

}  // namespace gpumock::level_zero
