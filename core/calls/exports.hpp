// Makes the exported C functions of a library from the rows of its table.
#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

#include "core/calls/convention.hpp"

namespace gpumock::core {

// Several symbols may lead to one entry point, and mean slightly different things by it.
struct CalledSymbol {
  int version = 0;          // of the API, by its own numbers; 0 where that makes no difference
  bool per_thread = false;  // a null stream means the per-thread default stream
};

// The one that this thread's innermost call came through. It needs no lock.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local CalledSymbol called_symbol;

class ThroughSymbol {
 public:
  // Member by member: one wide load would stall behind the narrow stores of the last call.
  explicit ThroughSymbol(CalledSymbol symbol)
      : outer_{called_symbol.version, called_symbol.per_thread} {
    called_symbol = symbol;
  }
  ThroughSymbol(const ThroughSymbol&) = delete;
  ThroughSymbol& operator=(const ThroughSymbol&) = delete;
  ~ThroughSymbol() { called_symbol = outer_; }

 private:
  CalledSymbol outer_;
};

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

// Begins the definition of a function with the signature of `f`. Its symbol is named by a label,
// because vendors' headers rename and overload the plain names.
#define DEFINE_SYMBOL(visible, id, label, arity, f)                        \
  [[gnu::visibility(visible)]] decltype(::gpumock::core::result_of(f)) id( \
      EACH_##arity(PARAMETER, f)) asm(label);                              \
  decltype(::gpumock::core::result_of(f)) id(EACH_##arity(PARAMETER, f))

// Exports `f`. One that refuses the call may have an arity of 0: in C's calling conventions, a
// function may ignore arguments that it was never told of.
#define EXPORT(id, label, per_thread, version, arity, f)                 \
  DEFINE_SYMBOL("default", id, label, arity, f) {                        \
    const ::gpumock::core::ThroughSymbol through({version, per_thread}); \
    return f(EACH_##arity(ARGUMENT, f));                                 \
  }

// For a `twin` column: DEFINE(id, label, per_thread, ...) for a symbol, and for its twin if it has
// one.
#define WITH_TWIN_none(DEFINE, id, label, ...) DEFINE(id, label, false, __VA_ARGS__)
#define WITH_TWIN_ptsz(DEFINE, id, label, ...) \
  DEFINE(id, label, false, __VA_ARGS__) DEFINE(id##_twin, label "_ptsz", true, __VA_ARGS__)
#define WITH_TWIN_ptds(DEFINE, id, label, ...) \
  DEFINE(id, label, false, __VA_ARGS__) DEFINE(id##_twin, label "_ptds", true, __VA_ARGS__)
// A DEFINE that gives an element of Api::symbols.
#define NAME_OF_ENTRY(id, label, per_thread, entry) {label, &entry},
