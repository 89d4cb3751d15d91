// How the calls of CUDA and HIP read arguments and give answers.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "core/ledger/host_memory.hpp"
#include "core/ledger/known_by.hpp"
#include "core/ledger/lookup.hpp"
#include "core/ledger/reject.hpp"
#include "cuda_hip/namespace.hpp"

namespace gpumock::cuda_hip {

// Each fake asserts that its header agrees.
namespace codes {
inline constexpr Code invalid_value = 1;
inline constexpr Code out_of_memory = 2;
inline constexpr Code invalid_handle = 400;
inline constexpr Code illegal_state = 401;
inline constexpr Code not_ready = 600;
inline constexpr Code launch_failed = 719;
inline constexpr Code not_supported = 801;
}  // namespace codes

// What the fakes use without naming a namespace.
inline namespace calls {

using core::Failure;
using core::Ref;
using core::Result;
using core::Role;
using core::Rule;

// No loader stands between an application and these drivers, so a handle needs no dispatch table.
template <typename T, typename... Arguments>
T& create(Arguments&&... arguments) {
  return create_with_handle<T>(nullptr, std::forward<Arguments>(arguments)...);
}

template <typename T>
Result<T&> lookup(typename T::Handle handle, const Role& role = T::role, Code code = T::invalid) {
  return static_cast<T&>(TRY(core::lookup(handle, T::kind, code, role)));
}

template <typename T>
Result<T&> lookup_for_destroy(typename T::Handle handle, Code code = T::invalid) {
  return static_cast<T&>(TRY(lookup_for_release(handle, T::kind, code, T::role)));
}

// One of the application's structs or values, which may not be null.
template <typename T>
Result<T&> given(T* pointer, const Role& role) {
  return TRY(host_array(pointer, 1, codes::invalid_value, role))[0];
}

template <typename T>
Result<std::span<T>> given_array(T* first, std::size_t count, const Role& role) {
  return host_array(first, count, codes::invalid_value, role);
}

// Writes an output that the application must ask for.
template <typename T>
Result<> give(T* output, std::type_identity_t<T> value, const Role& role = "the output") {
  TRY(given(output, role)) = value;
  return {};
}

template <typename T>
void give_if_asked(T* output, std::type_identity_t<T> value) {
  if (output) *output = value;
}

// For an output of type void*, which need not be aligned.
template <typename T>
Result<> give_as(void* output, std::type_identity_t<T> value) {
  TRY(require_host_range(output, sizeof value, codes::invalid_value, "the output"));
  std::memcpy(output, &value, sizeof value);
  return {};
}

template <typename T>
Result<T> given_as(const void* input, const Role& role) {
  T value;
  TRY(require_host_range(input, sizeof value, codes::invalid_value, role));
  std::memcpy(&value, input, sizeof value);
  return value;
}

// As much as fits, and always terminated.
inline Result<> give_truncated(char* output, int length, const std::string& text) {
  REQUIRE(length > 0, codes::invalid_value, "len is {}", length);
  const std::size_t count = std::min<std::size_t>(text.size(), length - 1);
  TRY(given_array(output, count + 1, "the output"));
  output[text.copy(output, count)] = '\0';
  return {};
}

// The value of an enum that the application chose, which may be outside its range.
template <typename Enum>
int number(const Enum& value) {
  int raw = 0;
  static_assert(sizeof value == sizeof raw);
  std::memcpy(&raw, &value, sizeof raw);
  return raw;
}

// For the default of a switch over an enum.
inline Failure reject_value(const char* parameter, int value) {
  return reject(Rule::invalid_call, codes::invalid_value,
                fmt::format("{} is {}, which this call does not take", parameter, value));
}

inline Result<> require_between(const char* parameter, int value, int least, int most) {
  return value >= least && value <= most ? Result<>{} : reject_value(parameter, value);
}

}  // namespace calls
}  // namespace gpumock::cuda_hip

// Most of what these APIs refuse, they refuse as an invalid value.
#define REQUIRE_VALID(condition, ...) \
  REQUIRE(condition, ::gpumock::cuda_hip::codes::invalid_value, __VA_ARGS__)
