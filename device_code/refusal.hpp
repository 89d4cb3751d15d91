// How the readers of CUDA's and HIP's images give up.
#pragma once

#include <fmt/core.h>

#include <new>
#include <string>
#include <utility>

namespace gpumock::device_code {

// The numbers of CUresult. HIP has the same for those that it can get; each fake asserts that.
namespace codes {
inline constexpr int success = 0;
inline constexpr int invalid_value = 1;
inline constexpr int out_of_memory = 2;
inline constexpr int invalid_image = 200;
inline constexpr int no_binary_for_gpu = 209;
inline constexpr int invalid_ptx = 218;
inline constexpr int jit_compiler_not_found = 221;
inline constexpr int unsupported_ptx_version = 222;
inline constexpr int invalid_source = 300;
inline constexpr int not_supported = 801;
inline constexpr int unknown = 999;
}  // namespace codes

// Thrown inside a reader, and caught before the reader returns.
struct Refusal {
  int code;
  std::string reason;
  std::string log;
};

template <class... Args>
[[noreturn]] void refuse(int code, fmt::format_string<Args...> format, Args&&... args) {
  throw Refusal{code, fmt::format(format, std::forward<Args>(args)...), {}};
}

template <class... Args>
[[noreturn]] void malformed(fmt::format_string<Args...> format, Args&&... args) {
  refuse(codes::invalid_image, format, std::forward<Args>(args)...);
}

// For what the driver's compiler or linker refuses. Only these two write to the error log.
[[noreturn]] inline void refuse_with_log(int code, const char* tool, const std::string& why) {
  throw Refusal{code, why, fmt::format("{} error   : {}", tool, why)};
}

template <class Image>
struct ImageOrRefusal {
  int code = codes::success;
  std::string reason;  // one line that names the cause, for a finding
  std::string log;     // for CU_JIT_ERROR_LOG_BUFFER
  Image image;
};

template <class Read>
auto catch_refusal(Read read) -> ImageOrRefusal<decltype(read())> {
  try {
    return {.image = read()};
  } catch (const Refusal& refusal) {
    return {refusal.code, refusal.reason, refusal.log};
  } catch (const std::bad_alloc&) {
    return {codes::out_of_memory, "the host has too little memory to read the image"};
  }
}

}  // namespace gpumock::device_code
