// What every file of the fake NVML uses.
#pragma once

// Each version of a function keeps its own name.
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

#include <string>
#include <type_traits>

#include "core/ledger/host_memory.hpp"
#include "core/ledger/reject.hpp"
#include "mock_cuda/driver/abi/for_libraries.hpp"

namespace gpumock::nvml {

using core::Failure;
using core::Result;

inline const cuda::Profile& profile() { return gpumock_cuda_for_libraries.profile(); }

template <typename T>
Result<T&> given(T* pointer, const char* name = "the output") {
  return TRY(core::host_array(pointer, 1, NVML_ERROR_INVALID_ARGUMENT, name))[0];
}

template <typename T>
Result<> give(T* output, std::type_identity_t<T> value) {
  TRY(given(output)) = value;
  return {};
}

// Too short a buffer is no finding, since programs may try again with a longer one.
inline Result<> give_text(char* output, unsigned length, const std::string& text) {
  REQUIRE(output, NVML_ERROR_INVALID_ARGUMENT, "the output is null");
  if (length <= text.size()) return Failure{NVML_ERROR_INSUFFICIENT_SIZE};
  TRY(core::host_array(output, text.size() + 1, NVML_ERROR_INVALID_ARGUMENT, "the output"));
  output[text.copy(output, text.size())] = '\0';
  return {};
}

}  // namespace gpumock::nvml
