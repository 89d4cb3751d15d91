// Which commands last wrote and have since read each byte of a piece of memory.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/order/activity.hpp"
#include "core/support/block_map.hpp"

namespace gpumock::core {

struct ByteRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

struct Access {
  Ref<Activity> by;
  ByteRange bytes;
  bool writes = false;
};

// Accesses must come in an order that happens-before allows. Each function returns an earlier
// access that conflicts with the new one and is not in its clock, narrowed to the bytes they share.
class AccessHistory {
 public:
  std::optional<Access> add(const Access& access, const Clock& clock);
  // For an access to some of the bytes, nobody knows which. It conflicts only with what covers all.
  std::optional<Access> add_vague(const Access& access, const Clock& clock);

 private:
  struct Segment {
    std::uintptr_t end = 0;
    Ref<Activity> writer;
    Activities readers;
  };
  using Segments = BlockMap<std::uintptr_t, Segment>;

  static std::optional<Access> conflict_in(const Segments::value_type& entry, bool writes,
                                           const Clock& clock);
  Segments::iterator split_at(std::uintptr_t address);
  std::optional<Access> add_across_segments(const Access& access, const Clock& clock);
  void drop_settled_segments();

  Segments segments_;
  std::size_t segments_after_dropping_ = 0;
  std::vector<Access> vague_;
};

}  // namespace gpumock::core
