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
  bool is_likely_whole = false;  // of a vague one; as a conflict, it is no more than likely
};

// Accesses must come in an order that happens-before allows. Each function returns an earlier
// access that conflicts with the new one and is not in its clock, narrowed to the bytes they share.
class AccessHistory {
 public:
  std::optional<PastAccess> add(const PastAccess& access, const Clock& clock);
  // For an access to some of the bytes, nobody knows which. It conflicts only with what covers all,
  // or with its like if both are likely to be whole.
  std::optional<PastAccess> add_vague(const PastAccess& access, const Clock& clock);
  // For one to a set of bytes, which must not be empty. `access.bytes` is ignored.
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
    Activities sharers[2];  // those that have read it since, and those that used atomics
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
  // As segments, one of these could take millions. They are compared only if nothing orders them.
  std::vector<Scattered> scattered_;
};

}  // namespace gpumock::core
