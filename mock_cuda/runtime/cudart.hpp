// What every file of the fake CUDA runtime uses, above all its way of calling the driver.
#pragma once

#include <bit>
#include <type_traits>

#include "core/calls/exports.hpp"
#include "cuda_hip/calls.hpp"
#include "mock_cuda/driver/abi/for_runtime.hpp"
#include "mock_cuda/runtime/abi/declarations.hpp"
#include "mock_cuda/runtime/thread_state.hpp"

namespace gpumock::cudart {

using namespace cuda_hip::calls;

using Driver = cuda::DriverInterface;

// Of the library that the application called.
inline int major_version() { return core::called_symbol.version == 12 ? 12 : 13; }

template <typename A, typename B>
constexpr bool may_share_a_layout() {
  if constexpr (requires { sizeof(A) + sizeof(B); }) return sizeof(A) == sizeof(B);
  return true;
}

// The two APIs have their own names for the same enums, structs and addresses.
template <typename To, typename From>
To as(const From& value) {
  if constexpr (std::is_convertible_v<From, To> && !std::is_enum_v<From>) {
    return value;
  } else if constexpr (std::is_pointer_v<To> && std::is_pointer_v<From>) {
    static_assert(may_share_a_layout<std::remove_pointer_t<To>, std::remove_pointer_t<From>>());
    return std::bit_cast<To>(value);
  } else {
    return std::bit_cast<To>(value);
  }
}

template <typename... Parameters>
using DriverFunction = cuda::GatedBody<Result<>(Parameters...)> Driver::*;

// Does the driver's work as part of this call. The codes of the two APIs have the same numbers.
template <typename... Parameters, typename... Arguments>
Result<> driver(DriverFunction<Parameters...> function, const Arguments&... arguments) {
  const auto& [gate, body] = gpumock_cuda_driver.*function;
  TRY(gpumock_cuda_driver.pass(gate));
  return body(as<Parameters>(arguments)...);
}

// For a function of the driver whose first parameter is its answer.
template <typename T, typename... Parameters, typename... Arguments>
Result<T> ask(DriverFunction<T*, Parameters...> function, const Arguments&... arguments) {
  T answer{};
  TRY(driver(function, &answer, arguments...));
  return answer;
}

}  // namespace gpumock::cudart
