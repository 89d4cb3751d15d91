// Makes clang keep the PTX of CUDA code, which its newer releases leave out, through its variable
// CCC_OVERRIDE_OPTIONS. That is set in clang's own process, and only if it compiles CUDA.
#pragma once

#include <span>

namespace gpumock::preload {

void keep_ptx_in_clang(std::span<char* const> arguments);

}  // namespace gpumock::preload
