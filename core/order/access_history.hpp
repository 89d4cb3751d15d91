// Which commands last wrote and have since read each byte of a piece of memory.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/order/activity.hpp"
#include "core/order/footprint.hpp"
#include "core/support/block_map.hpp"

namespace gpumock::core {

struct PastAccess {
  Ref<Activity> by;
  ByteRange bytes;
  AccessKind kind{};
  bool is_likely_whole = false;  // for a vague access; a conflict then is only a warning
};

// Add accesses in an order that happens-before allows. Each function returns an earlier access that
// conflicts with the new one and is not ordered before `clock`, narrowed to the bytes that the two
// share.
class AccessHistory {
 public:
  std::optional<PastAccess> add(const PastAccess& access, const Clock& clock);
  // A vague access touches an unknown part of its range. It conflicts only with accesses that cover
  // the whole range, or with a vague one on the same range if both are likely to be whole.
  std::optional<PastAccess> add_vague(const PastAccess& access, const Clock& clock);
  // For an access to a set of bytes, which must not be empty. `access.bytes` is ignored.
  std::optional<PastAccess> add_scattered(const PastAccess& access, std::shared_ptr<ByteSet> bytes,
                                          const Clock& clock);

 private:
  struct Scattered {
    PastAccess access;
    std::shared_ptr<ByteSet> bytes;
  };
  struct Segment {
    std::uintptr_t end = 0;
    Ref<Activity> writer;
    Activities sharers[2];  // the reads and the atomics since that write
  };
  using Segments = BlockMap<std::uintptr_t, Segment>;

  static std::optional<PastAccess> conflict_in(const Segments::value_type& entry, AccessKind kind,
                                               const Clock& clock);
  Segments::iterator split_at(std::uintptr_t address);
  std::optional<PastAccess> add_across_segments(const PastAccess& access, const Clock& clock);
  void drop_settled_segments();
  std::optional<PastAccess> conflict_with_scattered(const PastAccess& access,
                                                    const Clock& clock) const;

  Segments segments_;
  std::size_t segments_after_dropping_ = 0;
  std::vector<PastAccess> vague_;
  // Kept as bitmaps, since one could need millions of segments. The bitmaps are compared only if
  // nothing orders the two accesses.
  std::vector<Scattered> scattered_;
};

}  // namespace gpumock::core
