// How OpenCL's C functions carry their result code.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "core/calls/boundary.hpp"
#include "mock_opencl/opencl.hpp"

namespace gpumock::opencl {

// Tells the context that `handle` belongs to, if it has a callback and the error is one for that.
void notify_context_of_error(const void* handle, core::Code code);

template <typename Signature>
struct Convention;

// A function returns its code, or returns a pointer and takes `errcode_ret` last, or has no code.
// Its body never sees `errcode_ret`.
template <typename R, typename... Arguments>
struct Convention<R(Arguments...)> {
  static constexpr size_t count = sizeof...(Arguments);
  using Last = std::tuple_element_t<count, std::tuple<void, Arguments...>>;
  static constexpr bool has_errcode = std::is_pointer_v<R> && std::is_same_v<Last, cl_int*>;
  using BodyIndices = std::make_index_sequence<has_errcode ? count - 1 : count>;
  using Outcome = Result<std::conditional_t<std::is_pointer_v<R>, R, void>>;

  template <size_t... Index>
  static auto body_pointer(std::index_sequence<Index...>)
      -> Outcome (*)(std::tuple_element_t<Index, std::tuple<Arguments...>>...);
  using Body = std::remove_pointer_t<decltype(body_pointer(BodyIndices{}))>;

  template <typename Function>
  static Outcome invoke(Function body, Arguments... arguments) {
    if constexpr (has_errcode) {
      return [&]<size_t... Index>(std::index_sequence<Index...>) {
        const std::tuple<Arguments...> all{arguments...};
        return body(std::get<Index>(all)...);
      }
      (BodyIndices{});
    } else {
      return body(arguments...);
    }
  }

  static R answer(Outcome& outcome, core::Code code, Arguments... arguments) {
    if (code != CL_SUCCESS) notify_context_of_error(core::first_pointer(arguments...), code);
    if (cl_int* errcode = errcode_of(arguments...)) *errcode = static_cast<cl_int>(code);
    if constexpr (std::is_same_v<R, cl_int>) {
      return static_cast<cl_int>(code);
    } else {
      return outcome.take();
    }
  }

  template <typename Answer>
  static core::Code code_of(Answer result, Arguments... arguments) {
    if constexpr (std::is_pointer_v<Answer>) {
      const cl_int* errcode = errcode_of(arguments...);
      return result ? CL_SUCCESS : errcode ? *errcode : CL_OUT_OF_HOST_MEMORY;
    } else {
      return result;
    }
  }

  static cl_int* errcode_of([[maybe_unused]] Arguments... arguments) {
    if constexpr (has_errcode) {
      return std::get<count - 1>(std::tuple<Arguments...>{arguments...});
    } else {
      return nullptr;
    }
  }
};

}  // namespace gpumock::opencl
