// The OpenCL loader, opened on first use.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <string>
#include <vector>

#include "opencl/errors.hpp"

namespace gpumock::rt::detail::ocl {

// A native function that knows its name. Every way to call it but `unchecked` throws on failure.
template <typename Function>
struct entry_point {
  const char* name = nullptr;
  Function* unchecked = nullptr;

  void operator()(auto... arguments) const { check(name, unchecked(arguments...)); }

  // For clGet*Info: the leading arguments end with the parameter's name.

  template <typename T>
  T value(auto... leading) const {
    T result{};
    (*this)(leading..., sizeof result, &result, nullptr);
    return result;
  }

  template <typename T>
  std::vector<T> list(auto... leading) const {
    std::size_t size = 0;
    (*this)(leading..., 0, nullptr, &size);
    std::vector<T> result(size / sizeof(T));
    if (!result.empty()) (*this)(leading..., size, result.data(), nullptr);
    return result;
  }

  std::string text(auto... leading) const {
    std::vector<char> characters = list<char>(leading...);
    characters.push_back('\0');
    return characters.data();
  }
};

#define GPUMOCK_RT_OPENCL_FUNCTIONS(X)        \
  X(clGetPlatformIDs)                         \
  X(clGetPlatformInfo)                        \
  X(clGetExtensionFunctionAddressForPlatform) \
  X(clGetDeviceIDs)                           \
  X(clGetDeviceInfo)                          \
  X(clCreateSubDevices)                       \
  X(clRetainDevice)                           \
  X(clReleaseDevice)                          \
  X(clCreateContext)                          \
  X(clGetContextInfo)                         \
  X(clRetainContext)                          \
  X(clReleaseContext)                         \
  X(clCreateCommandQueue)                     \
  X(clGetCommandQueueInfo)                    \
  X(clRetainCommandQueue)                     \
  X(clReleaseCommandQueue)                    \
  X(clFlush)                                  \
  X(clFinish)                                 \
  X(clGetEventInfo)                           \
  X(clWaitForEvents)                          \
  X(clRetainEvent)                            \
  X(clReleaseEvent)                           \
  X(clCreateBuffer)                           \
  X(clGetMemObjectInfo)                       \
  X(clRetainMemObject)                        \
  X(clReleaseMemObject)                       \
  X(clCreateProgramWithSource)                \
  X(clBuildProgram)                           \
  X(clGetProgramInfo)                         \
  X(clGetProgramBuildInfo)                    \
  X(clRetainProgram)                          \
  X(clReleaseProgram)                         \
  X(clCreateKernel)                           \
  X(clGetKernelInfo)                          \
  X(clSetKernelArg)                           \
  X(clRetainKernel)                           \
  X(clReleaseKernel)                          \
  X(clEnqueueMarkerWithWaitList)              \
  X(clEnqueueBarrierWithWaitList)             \
  X(clEnqueueWriteBuffer)                     \
  X(clEnqueueReadBuffer)                      \
  X(clEnqueueCopyBuffer)                      \
  X(clEnqueueFillBuffer)                      \
  X(clEnqueueNDRangeKernel)

using create_with_il = cl_program(cl_context, const void*, std::size_t, cl_int*);

struct functions {
#define GPUMOCK_RT_DECLARE(function) entry_point<decltype(::function)> function;
  GPUMOCK_RT_OPENCL_FUNCTIONS(GPUMOCK_RT_DECLARE)
#undef GPUMOCK_RT_DECLARE
  // Null in a loader older than OpenCL 2.1.
  entry_point<create_with_il> clCreateProgramWithIL;
};

// Throws errc::platform if the loader cannot be used.
const functions& api();

}  // namespace gpumock::rt::detail::ocl
