#pragma once

#include <cstddef>

namespace gpumock::cuda {

class Function;

// On one multiprocessor.
int warps_that_registers_allow(int registers_per_thread);
int active_blocks(const Function& function, int block_size, std::size_t dynamic_shared_bytes);

}  // namespace gpumock::cuda
