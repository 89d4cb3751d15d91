// What every file of the fake CUDA driver uses.
#pragma once

#include <cuda.h>

#include <algorithm>
#include <any>
#include <cstring>
#include <span>
#include <utility>

#include "core/streams/capture.hpp"
#include "cuda_hip/calls.hpp"

namespace gpumock::cuda {

using namespace cuda_hip::calls;

static_assert(cuda_hip::codes::invalid_value == CUDA_ERROR_INVALID_VALUE &&
              cuda_hip::codes::out_of_memory == CUDA_ERROR_OUT_OF_MEMORY &&
              cuda_hip::codes::invalid_handle == CUDA_ERROR_INVALID_HANDLE &&
              cuda_hip::codes::illegal_state == CUDA_ERROR_ILLEGAL_STATE &&
              cuda_hip::codes::not_ready == CUDA_ERROR_NOT_READY &&
              cuda_hip::codes::launch_failed == CUDA_ERROR_LAUNCH_FAILED &&
              cuda_hip::codes::not_supported == CUDA_ERROR_NOT_SUPPORTED);

inline constexpr CUresult device_lost = CUDA_ERROR_ECC_UNCORRECTABLE;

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

inline Result<> check_unsafe_call() { return core::check_unsafe_call(stream_codes); }

}  // namespace gpumock::cuda
