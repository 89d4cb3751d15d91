// The CUDA driver API's native types. CUDA has none for a platform.
//
// get_native lends the handle, for as long as the object lives. make_* never owns: the application
// destroys its handle, after the last copy of the result has gone.
#pragma once

#include <cuda.h>

#include <gpumock/runtime/stream_interop.hpp>

namespace gpumock::rt {

template <>
struct detail::interop<backend::cuda> : stream_interop<backend::cuda, CUcontext, CUstream, CUevent,
                                                       CUdeviceptr, CUmodule, CUfunction, CUgraph> {
};

template <>
struct backend_traits<backend::cuda> : detail::stream_traits<backend::cuda> {};

}  // namespace gpumock::rt
