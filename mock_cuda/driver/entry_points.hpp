// Declares the body of every entry point, with the signature that its C function implies.
#pragma once

#include "mock_cuda/driver/cuda.hpp"

// Their own header is not among NVIDIA's packaged ones.
extern "C" CUresult cuProfilerStart();
extern "C" CUresult cuProfilerStop();

namespace gpumock::cuda {

template <typename... Arguments>
auto body_pointer(CUresult (*)(Arguments...)) -> Result<> (*)(Arguments...);

// `newest::body` is the whole entry point, for its older versions to call.
#define MODELLED(name, symbol, since, per_thread, arity, body, gate) \
  std::remove_pointer_t<decltype(body_pointer(&symbol))> body;       \
  namespace newest {                                                 \
  extern decltype(&symbol) const body;                               \
  }
#define OLDER(...)
#define NOT_MODELLED(...)
#include "mock_cuda/driver/entry_points.def"
#undef MODELLED
#undef OLDER
#undef NOT_MODELLED

}  // namespace gpumock::cuda
