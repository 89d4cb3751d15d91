// Makes the cubins of NVRTC and nvJitLink hold their PTX. Neither reads options from a variable, so
// the calls that take options get one more: -lineinfo.
#pragma once

#include "mock_cuda/preload/loaded_object.hpp"

namespace gpumock::preload {

// For each object, after the libraries that it needs. It changes no code: only where names lead.
void keep_ptx_in_jit_compilers(const LoadedObject& object);

}  // namespace gpumock::preload
