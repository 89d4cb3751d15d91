// Native references. Every retain and release of the back end is made here.
#pragma once

#include <memory>
#include <type_traits>

#include "opencl/loader.hpp"

namespace gpumock::rt::detail::ocl {

template <typename Handle>
struct counting {
  entry_point<cl_int(Handle)> retain;
  entry_point<cl_int(Handle)> release;
};

template <typename Handle>
counting<Handle> counting_of() {
  const functions& cl = api();
  if constexpr (std::is_same_v<Handle, cl_device_id>) {
    return {cl.clRetainDevice, cl.clReleaseDevice};
  } else if constexpr (std::is_same_v<Handle, cl_context>) {
    return {cl.clRetainContext, cl.clReleaseContext};
  } else if constexpr (std::is_same_v<Handle, cl_command_queue>) {
    return {cl.clRetainCommandQueue, cl.clReleaseCommandQueue};
  } else if constexpr (std::is_same_v<Handle, cl_event>) {
    return {cl.clRetainEvent, cl.clReleaseEvent};
  } else if constexpr (std::is_same_v<Handle, cl_mem>) {
    return {cl.clRetainMemObject, cl.clReleaseMemObject};
  } else if constexpr (std::is_same_v<Handle, cl_program>) {
    return {cl.clRetainProgram, cl.clReleaseProgram};
  } else {
    return {cl.clRetainKernel, cl.clReleaseKernel};
  }
}

struct releaser {
  // The result is dropped: a destructor can neither report a failed release nor repair it.
  template <typename Handle>
  void operator()(Handle handle) const {
    counting_of<Handle>().release.unchecked(handle);
  }
};

// Owns one native reference.
template <typename Handle>
using reference = std::unique_ptr<std::remove_pointer_t<Handle>, releaser>;

// Takes a new reference, beside those that the handle has.
template <typename Handle>
reference<Handle> retain(Handle handle) {
  counting_of<Handle>().retain(handle);
  return reference<Handle>(handle);
}

// Calls a clCreate* function, and takes over the reference that it returns.
template <typename Function>
auto create(const entry_point<Function>& function, auto... arguments) {
  cl_int code = CL_SUCCESS;
  auto handle = function.unchecked(arguments..., &code);
  check(function.name, code);
  return reference<decltype(handle)>(handle);
}

}  // namespace gpumock::rt::detail::ocl
