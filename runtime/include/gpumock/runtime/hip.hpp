// HIP's native types. HIP has none for a platform, and a context is its hipDevice_t.
//
// get_native lends the handle, for as long as the object lives. make_* never owns: the application
// destroys its handle, after the last copy of the result has gone.
#pragma once

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
#include <hip/hip_runtime_api.h>

#include <gpumock/runtime/stream_interop.hpp>

namespace gpumock::rt {

template <>
struct detail::interop<backend::hip>
    : stream_interop<backend::hip, hipDevice_t, hipStream_t, hipEvent_t, hipDeviceptr_t,
                     hipModule_t, hipFunction_t, hipGraph_t> {};

template <>
struct backend_traits<backend::hip> : detail::stream_traits<backend::hip> {};

}  // namespace gpumock::rt
