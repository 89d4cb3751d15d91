// What every file of the fake HIP runtime uses.
#pragma once

#include "core/calls/exports.hpp"
#include "core/streams/capture.hpp"
#include "cuda_hip/calls.hpp"
#include "mock_hip/abi.hpp"

namespace gpumock::hip {

namespace shared = core::stream_api;

using core::Failure;
using core::Ref;
using core::Result;
using core::Role;
using core::Rule;
using shared::create;
using shared::give;
using shared::give_as;
using shared::give_if_asked;
using shared::given;
using shared::given_array;
using shared::handle_of;
using shared::lookup;
using shared::lookup_for_destroy;
using shared::number;
using shared::reject_value;
using shared::require_between;

static_assert(shared::codes::invalid_value == hipErrorInvalidValue &&
              shared::codes::out_of_memory == hipErrorOutOfMemory &&
              shared::codes::invalid_handle == hipErrorInvalidHandle &&
              shared::codes::illegal_state == hipErrorIllegalState &&
              shared::codes::not_ready == hipErrorNotReady &&
              shared::codes::launch_failed == hipErrorLaunchFailure &&
              shared::codes::not_supported == hipErrorNotSupported);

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

// Whether this call came through libamdhip64.so.6.
inline bool is_hip_6() { return core::called_symbol.version >= 6; }

inline Result<> check_unsafe_call() { return core::check_unsafe_call(stream_codes); }

}  // namespace gpumock::hip
