// Declares the body of every entry point, with the signature that its C function implies.
#pragma once

#include "mock_cuda/runtime/cudart.hpp"

namespace gpumock::cudart {

#define MODELLED(name, body, ...) core::BodyOf<cudaError_t, decltype(name)> body;
#define FORWARDED(...)
#include "mock_cuda/runtime/abi/entry_points.def"

}  // namespace gpumock::cudart
