// Turns a function that returns Result into a C entry point with a lock, a log, faults and hooks.
#pragma once

#include <exception>
#include <type_traits>

#include "core/calls/call.hpp"
#include "core/calls/convention.hpp"
#include "core/calls/entry_point.hpp"
#include "core/support/result.hpp"

namespace gpumock::core {

// Reports an exception that escaped from a fake or a hook, and gives the code to return.
Failure report_exception(const EntryPoint& entry, const std::exception& error);

// The whole of a function that is not modelled. An injected fault takes the place of the finding.
// One body serves them all, since hundreds of boundaries would be slow to compile.
Code refuse_call(EntryPoint& entry, Code not_supported);

inline const void* first_pointer() { return nullptr; }

template <typename First, typename... Rest>
const void* first_pointer(First first, Rest... /*rest*/) {
  if constexpr (std::is_convertible_v<First, const void*>) {
    return first;
  } else {
    return nullptr;
  }
}

// `Convention` says how the API's C functions carry their code:
//   Outcome                       the Result that `body` returns
//   invoke(body, arguments...)    calls it
//   answer(outcome, code, arguments...)  gives the C return value
//   code_of(c_call, arguments...) reads the code back from a hook's answer
template <EntryPoint& entry, auto body, typename Convention, typename Signature>
struct Boundary;

template <EntryPoint& entry, auto body, typename Convention, typename R, typename... Arguments>
struct Boundary<entry, body, Convention, R(Arguments...)> {
  static R enter(Arguments... arguments) {
    const auto hook = reinterpret_cast<R (*)(Arguments...)>(entry.hook.load());
    if (hook && !HookedCall::is_inside(entry)) return through(hook, arguments...);
    return original(arguments...);
  }

  static R original(Arguments... arguments) {
    Call call(entry, first_pointer(arguments...));
    Outcome outcome = attempt(call, arguments...);
    if (!outcome.ok()) call.set_code(outcome.failure().code);
    return Convention::answer(outcome, call.code(), arguments...);
  }

 private:
  using Outcome = typename Convention::Outcome;

  static Outcome attempt(const Call& call, Arguments... arguments) {
    if (const Code code = call.injected_fault(); code != 0) return Failure{code};
    try {
      return Convention::invoke(body, arguments...);
    } catch (const std::exception& error) {
      return report_exception(entry, error);
    }
  }

  [[gnu::noinline]] static R through(R (*hook)(Arguments...), Arguments... arguments) {
    HookedCall hooked(entry, first_pointer(arguments...));
    try {
      if constexpr (std::is_void_v<R>) {
        hook(arguments...);
      } else {
        const R answer = hook(arguments...);
        hooked.set_code(Convention::code_of(answer, arguments...));
        return answer;
      }
    } catch (const std::exception& error) {
      const Call call(hooked);
      Outcome outcome = report_exception(entry, error);
      hooked.set_code(outcome.failure().code);
      return Convention::answer(outcome, outcome.failure().code, arguments...);
    }
  }
};

}  // namespace gpumock::core
