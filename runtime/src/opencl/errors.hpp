// From OpenCL's codes to exceptions.
#pragma once

#include <CL/cl.h>

#include <string>

#include <gpumock/runtime/error.hpp>

namespace gpumock::rt::detail::ocl {

// "CL_INVALID_VALUE (-30)"
std::string describe_code(cl_int code);
// `subject` says what the call was about, where its name is not enough.
exception call_failure(const char* call, cl_int code, const std::string& subject = {});

inline void check(const char* call, cl_int code) {
  if (code != CL_SUCCESS) throw call_failure(call, code);
}

}  // namespace gpumock::rt::detail::ocl
