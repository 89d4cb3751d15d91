// The bytes that a command really touched. A footprint owns nothing, so making one needs no lock.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/ledger/shape.hpp"
#include "core/order/byte_set.hpp"

namespace gpumock::core {

class AccessHistory;
class Object;

// Atomic accesses race with the other two kinds, but not with each other.
enum class AccessKind : std::uint8_t { read, atomic, write };

// Holds the race check's history of one block of memory. Objects that alias the block, such as
// sub-buffers, share it.
class TrackedBytes {
 public:
  AccessHistory& history();
  void forget() { history_.reset(); }

 private:
  struct Deleter {
    void operator()(AccessHistory* history) const;
  };

  std::unique_ptr<AccessHistory, Deleter> history_;
};

struct Access {
  const Object* owner = nullptr;  // null for the application's own memory
  TrackedBytes* bytes = nullptr;  // likewise
  std::uintptr_t offset = 0;      // into `bytes`; if that is null, a host address
  Shape shape;
  AccessKind kind = AccessKind::read;
  bool is_exact = true;          // false if it touched an unknown part of the range
  bool is_likely_whole = false;  // if not exact: it probably touched the whole range
  // If set, this replaces `offset` and `shape`, for bytes that are too scattered for a few ranges.
  // The race check keeps the set, and may change it.
  std::shared_ptr<ByteSet> scattered;
};

// Its first runs of consecutive bytes, up to `most` of them.
std::vector<ByteRange> runs_of(const Access& access, std::size_t most);

using Footprint = std::vector<Access>;

}  // namespace gpumock::core
