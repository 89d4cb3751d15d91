// How many blocks fit a multiprocessor, with the granularities of compute capability 9.0.
#pragma once

#include <cstddef>

namespace gpumock::cuda {

class Function;

// On one multiprocessor.
int warps_that_registers_allow(int registers_per_thread);
int active_blocks(const Function& function, int block_size, std::size_t dynamic_shared_bytes);
std::size_t shared_bytes_of_each(const Function& function, int blocks);

}  // namespace gpumock::cuda
