// A form says how a body takes its C function's arguments, so that what many functions do first is
// written once. It takes the `front` first and the `back` last of them itself. Its `With`, given
// the ones between, has the type of the `Body`, and a `call` that takes them all.
#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

namespace gpumock::core {

// The body takes them as they are.
struct Plain {
  static constexpr std::size_t front = 0, back = 0;
  template <typename Outcome, typename... Own>
  struct With {
    using Body = Outcome(Own...);
    template <Body* body>
    static Outcome call(Own... own) {
      return body(own...);
    }
  };
};

template <typename Form, typename Outcome, typename All, std::size_t... Index>
auto with_own(std::index_sequence<Index...>) ->
    typename Form::template With<Outcome, std::tuple_element_t<Form::front + Index, All>...>;

template <typename Form, typename Outcome, typename... All>
auto in_form(Outcome (*)(All...)) -> decltype(with_own<Form, Outcome, std::tuple<All...>>(
    std::make_index_sequence<sizeof...(All) - Form::front - Form::back>{}));

template <typename Form, typename PlainBody>
using InForm = decltype(in_form<Form>(std::declval<PlainBody*>()));

}  // namespace gpumock::core
