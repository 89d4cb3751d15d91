// Declares the body of every entry point, with the signature that its C function implies.
#pragma once

#include "mock_hip/hip.hpp"

namespace gpumock::hip {

template <typename R>
using OutcomeFor = Result<std::conditional_t<std::is_same_v<R, hipError_t>, void, R>>;

template <typename R, typename... Arguments>
auto body_pointer(R (*)(Arguments...)) -> OutcomeFor<R> (*)(Arguments...);

#define MODELLED(name, node, body, risk, arity, signature) \
  std::remove_pointer_t<decltype(body_pointer(std::add_pointer_t<signature>()))> body;
#define ALIAS(...)
#define NOT_MODELLED(...)
#include "mock_hip/entry_points.def"
#undef MODELLED
#undef ALIAS
#undef NOT_MODELLED

}  // namespace gpumock::hip
