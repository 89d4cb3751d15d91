// Declares the body of every entry point, with the signature that its C function implies.
#pragma once

#include "mock_level_zero/level_zero.hpp"

namespace gpumock::level_zero {

// A few functions return a value, and no code.
template <typename R>
using OutcomeOf = std::conditional_t<std::is_same_v<R, ze_result_t>, Result<>, Result<R>>;

template <typename R, typename... Arguments>
auto body_pointer(R (*)(Arguments...)) -> OutcomeOf<R> (*)(Arguments...);

#define TABLE(getter)
#define MODELLED(function, since, body) \
  std::remove_pointer_t<decltype(body_pointer(static_cast<decltype(function)*>(nullptr)))> body;
#define NOT_MODELLED(function, since)
// NOLINTNEXTLINE(readability-redundant-declaration): two spellings may share a body
#define WITHOUT_SLOT(function, body) MODELLED(function, 0, body)
#define BY_NAME(function, offer)
#include "mock_level_zero/abi/entry_points.def"
#undef TABLE
#undef MODELLED
#undef NOT_MODELLED
#undef WITHOUT_SLOT
#undef BY_NAME

}  // namespace gpumock::level_zero
