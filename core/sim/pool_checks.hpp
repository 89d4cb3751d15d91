// Checks each command against the pool blocks that were handed out when it was enqueued.
#pragma once

#include <optional>

#include "core/sim/command.hpp"

namespace gpumock::core {

// Call this on submission, if pool_marks is not 0. A real driver notices none of these mistakes, so
// a bad transfer still runs. A kernel's accesses are checked as it runs, with the functions below.
void check_pool_blocks(Command& command);

// What a pointer may reach, as offsets into its allocation's bytes.
struct BlockReach {
  const Object* block = nullptr;  // null if no block can be named for these bytes
  std::size_t begin = 0;
  std::size_t end = 0;
  bool is_taken_back = false;
  // The block's offset from `begin`. It is not 0 if the pointer may also be the end pointer of the
  // block before, which the range then includes.
  std::size_t lead = 0;
};

// Empty for memory that belongs to no pool. If the result has no block, each access must be looked
// up with reach_at(). It needs no lock.
std::optional<BlockReach> reach_of(const Launch& launch, const Argument& argument);
// For a pointer that is known only by its value. Returns the block that contains `offset`, or else
// the block that was most likely overrun. A block that the launch does not keep alive is added to
// `keep`.
std::optional<BlockReach> reach_at(const Launch& launch, const Object& chunk, std::size_t offset,
                                   std::vector<Ref<Object>>& keep);

}  // namespace gpumock::core
