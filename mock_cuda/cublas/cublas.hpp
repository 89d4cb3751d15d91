// What every file of the fake cuBLAS uses.
#pragma once

#include <cublasLt.h>

#include <cstdint>
#include <type_traits>

#include "core/ledger/host_memory.hpp"
#include "core/ledger/reject.hpp"

namespace gpumock::cublas {

using core::Failure;
using core::Result;

// One body serves a routine and its twin with 64-bit integers.
using Index = std::int64_t;

template <typename T>
Result<std::span<T>> given_array(T* first, std::size_t count, const char* name) {
  return core::host_array(first, count, CUBLAS_STATUS_INVALID_VALUE, name);
}

template <typename T>
Result<> give(T* output, std::type_identity_t<T> value) {
  TRY(given_array(output, 1, "the output"))[0] = value;
  return {};
}

}  // namespace gpumock::cublas

#define REQUIRE_VALUE(condition, ...) REQUIRE(condition, CUBLAS_STATUS_INVALID_VALUE, __VA_ARGS__)
#define REQUIRE_SUPPORT(condition, ...) REQUIRE(condition, CUBLAS_STATUS_NOT_SUPPORTED, __VA_ARGS__)
