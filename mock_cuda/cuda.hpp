// What every file of the fake CUDA driver uses.
#pragma once

#include <cuda.h>

#include <algorithm>
#include <any>
#include <cstring>
#include <span>
#include <utility>

#include "core/findings/reject.hpp"
#include "core/memory/host_memory.hpp"
#include "core/objects/lookup.hpp"
#include "core/streams/capture.hpp"

namespace gpumock::cuda {

using core::Failure;
using core::Ref;
using core::Result;
using core::Role;
using core::Rule;

inline constexpr core::StreamCodes stream_codes{
    .invalid_value = CUDA_ERROR_INVALID_VALUE,
    .illegal_state = CUDA_ERROR_ILLEGAL_STATE,
    .unsupported = CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
    .invalidated = CUDA_ERROR_STREAM_CAPTURE_INVALIDATED,
    .merge = CUDA_ERROR_STREAM_CAPTURE_MERGE,
    .unmatched = CUDA_ERROR_STREAM_CAPTURE_UNMATCHED,
    .unjoined = CUDA_ERROR_STREAM_CAPTURE_UNJOINED,
    .isolation = CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
    .implicit = CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
    .captured_event = CUDA_ERROR_CAPTURED_EVENT,
    .wrong_thread = CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD};

// Each class of object names its `kind`, its `Handle` type and the code for an `invalid` one.

template <typename T>
typename T::Handle handle_of(const T& object) {
  return static_cast<typename T::Handle>(const_cast<void*>(object.address()));
}

// No loader stands between an application and this driver, so a handle needs no dispatch table.
template <typename T, typename... Arguments>
T& create(Arguments&&... arguments) {
  return core::create_with_handle<T>(nullptr, std::forward<Arguments>(arguments)...);
}

template <typename T>
Result<T&> lookup(typename T::Handle handle, const Role& role = T::role,
                  CUresult code = T::invalid) {
  return static_cast<T&>(TRY(core::lookup(handle, T::kind, code, role)));
}

template <typename T>
Result<T&> lookup_for_destroy(typename T::Handle handle, CUresult code = T::invalid) {
  return static_cast<T&>(TRY(core::lookup_for_release(handle, T::kind, code, T::role)));
}

// One of the application's structs or values, which may not be null.
template <typename T>
Result<T&> given(T* pointer, const Role& role) {
  return TRY(core::host_array(pointer, 1, CUDA_ERROR_INVALID_VALUE, role))[0];
}

template <typename T>
Result<std::span<T>> given_array(T* first, size_t count, const Role& role) {
  return core::host_array(first, count, CUDA_ERROR_INVALID_VALUE, role);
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
  TRY(core::require_host_range(output, sizeof value, CUDA_ERROR_INVALID_VALUE, "the output"));
  std::memcpy(output, &value, sizeof value);
  return {};
}

template <typename T>
Result<T> given_as(const void* input, const Role& role) {
  T value;
  TRY(core::require_host_range(input, sizeof value, CUDA_ERROR_INVALID_VALUE, role));
  std::memcpy(&value, input, sizeof value);
  return value;
}

// The value of an enum that the application chose, which may be outside its range.
template <typename Enum>
int number(const Enum& value) {
  int raw = 0;
  static_assert(sizeof value == sizeof raw);
  std::memcpy(&raw, &value, sizeof raw);
  return raw;
}

inline bool is_all_zero(const void* bytes, size_t size) {
  const auto* first = static_cast<const char*>(bytes);
  return std::all_of(first, first + size, [](char byte) { return byte == 0; });
}

template <typename T>
bool is_all_zero(const T& reserved) {
  return is_all_zero(&reserved, sizeof reserved);
}

inline CUdeviceptr as_device(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }
inline void* as_host(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

// For the default of a switch over an enum.
inline Failure reject_value(const char* parameter, int value) {
  return core::reject(Rule::invalid_call, CUDA_ERROR_INVALID_VALUE,
                      fmt::format("{} is {}, which this call does not take", parameter, value));
}

inline Result<> require_between(const char* parameter, int value, int least, int most) {
  return value >= least && value <= most ? Result<>{} : reject_value(parameter, value);
}

inline Result<> check_unsafe_call() { return core::check_unsafe_call(stream_codes); }

}  // namespace gpumock::cuda

// Most of what this API refuses, it refuses as an invalid value.
#define REQUIRE_VALID(condition, ...) REQUIRE(condition, CUDA_ERROR_INVALID_VALUE, __VA_ARGS__)
