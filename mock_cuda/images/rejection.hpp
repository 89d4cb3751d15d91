// How the readers give up on an image. The exception never leaves this library.
#pragma once

#include <fmt/core.h>

#include <new>
#include <string>
#include <utility>

#include "device_code/bytes.hpp"
#include "mock_cuda/images/images.hpp"

namespace gpumock::cuda::images {

struct Rejection {
  CUresult code;
  std::string reason;
  std::string log;
};

template <class... Args>
[[noreturn]] void reject(CUresult code, fmt::format_string<Args...> format, Args&&... args) {
  throw Rejection{code, fmt::format(format, std::forward<Args>(args)...), {}};
}

// For what the driver's compiler or linker refuses. Only these two write to the error log.
[[noreturn]] inline void reject_with_log(CUresult code, const char* tool, const std::string& why) {
  throw Rejection{code, why, fmt::format("{} error   : {}", tool, why)};
}

template <class Work>
Outcome outcome_of(Work work) {
  try {
    return {.image = work()};
  } catch (const Rejection& rejection) {
    return {rejection.code, rejection.reason, rejection.log};
  } catch (const core::images::Malformed& malformed) {
    return {CUDA_ERROR_INVALID_IMAGE, malformed.reason};
  } catch (const std::bad_alloc&) {
    return {CUDA_ERROR_OUT_OF_MEMORY, "the host has too little memory to read the image"};
  }
}

}  // namespace gpumock::cuda::images
