// Declares the body of every entry point, with the signature that its C function implies.
#pragma once

#include "mock_cuda/driver/abi/for_runtime.hpp"
#include "mock_cuda/driver/cuda.hpp"

namespace gpumock::cuda {

// `newest::body` is the whole entry point, for its older versions to call.
#define MODELLED(name, body, purpose, risk, symbol, ...) \
  core::BodyOf<CUresult, decltype(symbol)> body;         \
  namespace newest {                                     \
  extern decltype(&symbol) const body;                   \
  }
#include "mock_cuda/driver/abi/entry_points.def"

}  // namespace gpumock::cuda
