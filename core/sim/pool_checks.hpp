// Holds commands to the blocks that the application's pools had handed out when they were enqueued.
#pragma once

#include <optional>

#include "core/sim/command.hpp"

namespace gpumock::core {

// As it is submitted, if there are pool_marks. A real driver notices none of this, so a transfer
// runs even so. A kernel's own accesses are checked as it runs, with the functions below.
void check_pool_blocks(Command& command);

// What a pointer may reach, as offsets into its allocation's bytes.
struct BlockReach {
  const Object* block = nullptr;  // null where the chunk has none to blame
  std::size_t begin = 0;
  std::size_t end = 0;
  bool is_taken_back = false;
  // The block starts this far in: its first byte is also the end of the block before it.
  std::size_t lead = 0;
};

// Nothing for memory that is no pool's. Without a block, each access must go by its own address.
// It needs no lock.
std::optional<BlockReach> reach_of(const Launch& launch, const Argument& argument);
// For a pointer that is known only by its value. The answer holds the offset unless that is in no
// block: it is then the block that was overrun. `keep` is given what the launch does not keep.
std::optional<BlockReach> reach_at(const Launch& launch, const Object& chunk, std::size_t offset,
                                   std::vector<Ref<Object>>& keep);

}  // namespace gpumock::core
