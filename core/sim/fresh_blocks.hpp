// A block that a pool hands out holds nothing that its new user may rely on, so it is unwritten
// again.
#pragma once

#include <cstdint>

namespace gpumock::core {

class PoolBlock;

void unwrite_in_stream_order(PoolBlock& block);
// Before each command runs, if there are pool_marks.
void unwrite_blocks_before(std::uint64_t sequence);
// Between tests.
void forget_fresh_blocks();

}  // namespace gpumock::core
