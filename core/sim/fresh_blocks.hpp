// Marks a pool's block as unwritten when it is handed out, since its new owner may not rely on the
// old contents.
#pragma once

#include <cstdint>

namespace gpumock::core {

class PoolBlock;

void unwrite_in_stream_order(PoolBlock& block);
// Call this before each command runs, if pool_marks is not 0.
void unwrite_blocks_before(std::uint64_t sequence);
// Between tests.
void forget_fresh_blocks();

}  // namespace gpumock::core
