// What every file of the fake HIP runtime uses.
#pragma once

#include "core/calls/exports.hpp"
#include "core/streams/capture.hpp"
#include "cuda_hip/calls.hpp"
#include "mock_hip/abi/declarations.hpp"

namespace gpumock::hip {

using namespace cuda_hip::calls;

static_assert(cuda_hip::codes::invalid_value == hipErrorInvalidValue &&
              cuda_hip::codes::out_of_memory == hipErrorOutOfMemory &&
              cuda_hip::codes::invalid_handle == hipErrorInvalidHandle &&
              cuda_hip::codes::illegal_state == hipErrorIllegalState &&
              cuda_hip::codes::not_ready == hipErrorNotReady &&
              cuda_hip::codes::launch_failed == hipErrorLaunchFailure &&
              cuda_hip::codes::not_supported == hipErrorNotSupported);

inline constexpr core::StreamCodes stream_codes{.invalid_value = hipErrorInvalidValue,
                                                .illegal_state = hipErrorIllegalState,
                                                .unsupported = hipErrorStreamCaptureUnsupported,
                                                .invalidated = hipErrorStreamCaptureInvalidated,
                                                .merge = hipErrorStreamCaptureMerge,
                                                .unmatched = hipErrorStreamCaptureUnmatched,
                                                .unjoined = hipErrorStreamCaptureUnjoined,
                                                .isolation = hipErrorStreamCaptureIsolation,
                                                .implicit = hipErrorStreamCaptureImplicit,
                                                .captured_event = hipErrorCapturedEvent,
                                                .wrong_thread = hipErrorStreamCaptureWrongThread};

// Whether this call came through the libamdhip64 of that version, or a later one.
inline bool is_hip_6() { return core::called_symbol.version >= 6; }
inline bool is_hip_7() { return core::called_symbol.version >= 7; }

// The type of the codes of a function that returns R.
template <typename R>
using CodeFor = std::conditional_t<std::is_same_v<R, hiprtcResult>, R, hipError_t>;

inline Result<> check_unsafe_call() { return core::check_unsafe_call(stream_codes); }

}  // namespace gpumock::hip
