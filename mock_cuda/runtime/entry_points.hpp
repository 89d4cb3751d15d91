// Declares the body of every entry point, with the signature that its C function implies.
#pragma once

#include "mock_cuda/runtime/cudart.hpp"

namespace gpumock::cudart {

template <typename R>
using OutcomeOf = Result<std::conditional_t<std::is_same_v<R, cudaError_t>, void, R>>;

template <typename R, typename... Arguments>
auto body_pointer(R (*)(Arguments...)) -> OutcomeOf<R> (*)(Arguments...);

#define MODELLED(name, per_thread, arity, gate, body) \
  std::remove_pointer_t<decltype(body_pointer(&name))> body;
#define FORWARDED(...)
#define NOT_MODELLED(...)
#define LAUNCH_STUB(...)
#include "mock_cuda/runtime/entry_points.def"
#undef MODELLED
#undef FORWARDED
#undef NOT_MODELLED
#undef LAUNCH_STUB

}  // namespace gpumock::cudart
