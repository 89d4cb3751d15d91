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

// One for each run of bytes, however many objects show it. The race check keeps its history here.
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
  std::uintptr_t offset = 0;      // into the bytes; with none, the address itself
  Shape shape;
  AccessKind kind = AccessKind::read;
  bool is_exact = true;          // it touched all of these, rather than some
  bool is_likely_whole = false;  // of one that is not exact: enough for a warning
  // In place of an offset and a shape, for bytes that are no few ranges. The race check takes it
  // over.
  std::shared_ptr<ByteSet> scattered;
};

using Footprint = std::vector<Access>;

}  // namespace gpumock::core
