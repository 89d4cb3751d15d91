// The signature of an entry point's body, and how most APIs' C functions carry their code.
#pragma once

#include <type_traits>
#include <utility>

#include "core/support/result.hpp"

namespace gpumock::core {

// A function returns the API's `CodeType`, or else a value and no code.
template <typename CodeType, typename R>
using OutcomeOf = Result<std::conditional_t<std::is_same_v<R, CodeType>, void, R>>;

template <typename CodeType, typename R, typename... Arguments>
auto body_pointer(R (*)(Arguments...)) -> OutcomeOf<CodeType, R> (*)(Arguments...);

template <typename CodeType, typename Signature>
using BodyOf = std::remove_pointer_t<decltype(body_pointer<CodeType>(std::declval<Signature*>()))>;

template <typename R, typename... Arguments>
R result_of(R (*)(Arguments...));

template <typename Signature>
using ResultOf = decltype(result_of(std::declval<Signature*>()));

inline void ignore_code(Code /*code*/) {}

// A Boundary's convention for functions that return R. `note` sees each code that the application
// gets, from the fake or from a hook, for the API's "last error".
template <typename CodeType, typename R = CodeType, void (*note)(Code) = ignore_code>
struct PlainConvention {
  using Outcome = OutcomeOf<CodeType, R>;
  static constexpr bool returns_code = std::is_same_v<R, CodeType>;

  template <typename Function, typename... Arguments>
  static Outcome invoke(Function body, Arguments... arguments) {
    return body(arguments...);
  }
  template <typename... Arguments>
  static R answer(Outcome& outcome, Code code, Arguments... /*arguments*/) {
    if constexpr (returns_code) {
      note(code);
      return static_cast<R>(code);
    } else {
      return outcome.take();
    }
  }
  template <typename Answer, typename... Arguments>
  static Code code_of(Answer result, Arguments... /*arguments*/) {
    if constexpr (returns_code) {
      note(result);
      return result;
    } else {
      return 0;
    }
  }
};

}  // namespace gpumock::core
