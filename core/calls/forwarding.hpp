// For tables that define exported C functions, which must spell out their parameters.
#pragma once

#include <cstddef>
#include <tuple>

namespace gpumock::core {

template <std::size_t Index, typename R, typename... Arguments>
auto parameter_of(R (*)(Arguments...)) -> std::tuple_element_t<Index, std::tuple<Arguments...>>;

}  // namespace gpumock::core

// EACH_3(PARAMETER, f) declares the three parameters of `f`, and EACH_3(ARGUMENT, f) passes them
// on.
#define EACH_0(item, f)
#define EACH_1(item, f) item(0, f)
#define EACH_2(item, f) EACH_1(item, f), item(1, f)
#define EACH_3(item, f) EACH_2(item, f), item(2, f)
#define EACH_4(item, f) EACH_3(item, f), item(3, f)
#define EACH_5(item, f) EACH_4(item, f), item(4, f)
#define EACH_6(item, f) EACH_5(item, f), item(5, f)
#define EACH_7(item, f) EACH_6(item, f), item(6, f)
#define EACH_8(item, f) EACH_7(item, f), item(7, f)
#define EACH_9(item, f) EACH_8(item, f), item(8, f)
#define EACH_10(item, f) EACH_9(item, f), item(9, f)
#define EACH_11(item, f) EACH_10(item, f), item(10, f)
#define EACH_12(item, f) EACH_11(item, f), item(11, f)
#define EACH_13(item, f) EACH_12(item, f), item(12, f)
#define EACH_14(item, f) EACH_13(item, f), item(13, f)
#define PARAMETER(index, f) decltype(::gpumock::core::parameter_of<index>(f)) argument##index
#define ARGUMENT(index, f) argument##index
#define WITH_COMMA(...) __VA_OPT__(, ) __VA_ARGS__
