// Which commands last wrote and have since read each byte of a piece of memory.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/order/activity.hpp"
#include "core/order/footprint.hpp"
#include "core/support/block_map.hpp"

namespace gpumock::core {

struct ByteRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

struct PastAccess {
  Ref<Activity> by;
  ByteRange bytes;
  AccessKind kind{};
};

// Accesses must come in an order that happens-before allows. Each function returns an earlier
// access that conflicts with the new one and is not in its clock, narrowed to the bytes they share.
class AccessHistory {
 public:
  std::optional<PastAccess> add(const PastAccess& access, const Clock& clock);
  // For an access to some of the bytes, nobody knows which. It conflicts only with what covers all.
  std::optional<PastAccess> add_vague(const PastAccess& access, const Clock& clock);

 private:
  struct Segment {
    std::uintptr_t end = 0;
    Ref<Activity> writer;
    Activities sharers[2];  // those that have read it since, and those that used atomics
  };
  using Segments = BlockMap<std::uintptr_t, Segment>;

  static std::optional<PastAccess> conflict_in(const Segments::value_type& entry, AccessKind kind,
                                               const Clock& clock);
  Segments::iterator split_at(std::uintptr_t address);
  std::optional<PastAccess> add_across_segments(const PastAccess& access, const Clock& clock);
  void drop_settled_segments();

  Segments segments_;
  std::size_t segments_after_dropping_ = 0;
  std::vector<PastAccess> vague_;
};

}  // namespace gpumock::core
