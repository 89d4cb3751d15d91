// Which bytes of the drivers' memory belong to which block of the application's pools.
//
// A layout is a value whose copies share their nodes. So each command keeps the layout that it was
// enqueued with at the cost of a pointer, and a kernel reads that without the lock.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/ledger/object.hpp"

namespace gpumock::core {

// A run of bytes of one chunk: an allocation or a buffer that a pool cuts up.
struct Stretch {
  enum class State : std::uint8_t { out, taken_back, spare };

  std::uint64_t chunk = 0;  // the chunk's object id
  std::size_t begin = 0;
  std::size_t end = 0;
  State state{};
  // A PoolBlock. For spare bytes, the outer pool's block that they lie in, if there is one.
  Ref<Object> block;
};

class PoolLayout {
 public:
  // Null for bytes that no pool has marked. It lasts as long as this value, and needs no lock.
  const Stretch* find(std::uint64_t chunk, std::size_t offset) const;
  // Replaces whatever the layout had for those bytes.
  void paint(const Stretch& stretch);
  void erase(std::uint64_t chunk, std::size_t begin, std::size_t end);

  bool empty() const { return !root_; }
  bool is_copy_of(const PoolLayout& other) const { return root_.get() == other.root_.get(); }

 private:
  struct Node;
  Ref<RefCounted> root_;
};

// What a command knows of the pools. The copies of a recorded command share it.
struct PoolView : RefCounted {
  PoolLayout layout;
  // The value of pool_marks when the command's recording ended.
  std::uint64_t marks = 0;
};

}  // namespace gpumock::core
