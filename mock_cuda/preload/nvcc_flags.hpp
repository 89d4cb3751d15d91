// Makes nvcc keep PTX, through its variable NVCC_APPEND_FLAGS. No one value suits every command: a
// further -gencode is an error with -cubin, and code may compile only for the architectures that
// its build names. So the variable is set in nvcc's own process.
#pragma once

#include <span>

namespace gpumock::preload {

// `device` is 90 for compute capability 9.0.
void keep_ptx_in_nvcc(std::span<char* const> arguments, int device);

}  // namespace gpumock::preload
