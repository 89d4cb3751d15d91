// How an entry point refuses a call: one step raises the finding and gives the API's code.
#pragma once

#include <fmt/core.h>

#include <initializer_list>
#include <string>

#include "core/report/rule.hpp"
#include "core/support/result.hpp"

namespace gpumock::core {

class Object;

// The report also shows where each of `involved` was created.
[[gnu::cold]] Failure reject(Rule rule, Code code, std::string message,
                             std::initializer_list<const Object*> involved = {});

// Like reject(), but always an error. It is for a call that the API forbids, or whose return code
// does not tell the program of its mistake.
[[gnu::cold]] Failure reject_as_error(Rule rule, Code code, std::string message,
                                      std::initializer_list<const Object*> involved = {});

// A rejection that was only a warning, since the program may handle its code.
struct Refusal {
  Rule rule;
  std::string message;
};
// The current call's refusal; null if it has had none.
const Refusal* current_refusal();

// For a call or a feature that gpumock does not model.
[[gnu::cold]] Failure unsupported(Code code, std::string_view what);

}  // namespace gpumock::core

// Returns `code`, with an invalid-call finding, unless the condition holds.
#define REQUIRE(condition, code, ...)                                             \
  do {                                                                            \
    if (!(condition)) [[unlikely]] {                                              \
      return ::gpumock::core::reject(::gpumock::core::Rule::invalid_call, (code), \
                                     ::fmt::format(__VA_ARGS__));                 \
    }                                                                             \
  } while (false)
