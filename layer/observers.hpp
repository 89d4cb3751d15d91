// An observer is what the layer knows of one function, beyond what the types of its parameters say.
// It gets the call, and as many of the first arguments as it names. It checks them, forwards the
// call, and notes what came of it. An argument that it takes by reference, it may change.
#pragma once

#include <string_view>
#include <tuple>

#include "core/calls/entry_point.hpp"
#include "layer/layer.hpp"

namespace gpumock::layer {

// The driver's own function, with the arguments as they are when it is called.
class Relay {
 public:
  template <typename Function>
  explicit Relay(const Function& function)
      : function_(&function), call_([](const void* erased) -> Code {
          return (*static_cast<const Function*>(erased))();
        }) {}

  // Releases the lock meanwhile.
  Result<> operator()() const {
    const core::MachineUnlock unlock;
    const Code code = call_(function_);
    return code == 0 ? Result<>{} : Failure{code};
  }

 private:
  const void* function_;
  Code (*call_)(const void*);
};

void add_observer(std::string_view function, core::AnyFunction observer);
// Null if it has none.
core::AnyFunction find_observer(std::string_view function);

template <typename Call, typename... Named>
constexpr auto named_arguments(Result<> (*)(Call&, Named...)) {
  return std::index_sequence_for<Named...>{};
}

template <auto observer, typename Call, typename... Arguments, std::size_t... Index>
Result<> observe_first(Call& call, const std::tuple<Arguments&...>& all,
                       std::index_sequence<Index...>) {
  return observer(call, std::get<Index>(all)...);
}

template <typename Call, auto observer, typename R, typename... Arguments>
void add_observer(std::string_view function, R (*)(Arguments...)) {
  Result<> (*const whole)(Call&, Arguments & ...) = [](Call& call, Arguments&... arguments) {
    return observe_first<observer>(call, std::tie(arguments...), named_arguments(observer));
  };
  add_observer(function, reinterpret_cast<core::AnyFunction>(whole));
}

// With no observer, the call is simply forwarded.
template <typename Call, typename... Arguments>
Result<> observe(core::AnyFunction observer, Call& call, Arguments&... arguments) {
  if (!observer) return call.forward();
  return reinterpret_cast<Result<> (*)(Call&, Arguments & ...)>(observer)(call, arguments...);
}

}  // namespace gpumock::layer

// In a constructor function, where `Call` names the API's class.
#define OBSERVE(function, ...) \
  ::gpumock::layer::add_observer<Call, __VA_ARGS__>(#function, decltype(&function){})
