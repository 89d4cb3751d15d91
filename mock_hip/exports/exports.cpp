// The symbols of both libamdhip64 files. Each file's version script picks those that it has.
#include <limits>

#include "core/calls/forwarding.hpp"
#include "mock_hip/boundaries.hpp"
#include "mock_hip/caller.hpp"
#include "mock_hip/exports/major_version.hpp"

namespace gpumock::hip {
namespace {

template <typename R, typename... Arguments>
R call_through(bool per_thread, R (*function)(Arguments...), Arguments... arguments) {
  const Caller caller(major_version, per_thread);
  if constexpr (std::is_same_v<R, hipError_t>) {
    return caller.answer(function(arguments...));
  } else {
    return function(arguments...);
  }
}

template <typename R, typename... Arguments>
R result_of(R (*)(Arguments...));

// What a function that is not modelled returns, by its type.
constexpr int hiprtc_internal_error = 11;
hipError_t as_code(hipError_t code) { return code; }
int as_rtc_code(hipError_t /*code*/) { return hiprtc_internal_error; }
const char* as_text(hipError_t /*code*/) { return "not supported"; }
long as_number(hipError_t /*code*/) { return -1; }
float as_real(hipError_t /*code*/) { return std::numeric_limits<float>::quiet_NaN(); }
void as_nothing(hipError_t /*code*/) {}

}  // namespace
}  // namespace gpumock::hip

#define FUNCTION(id, arity, f) decltype(gpumock::hip::result_of(f)) id(EACH_##arity(PARAMETER, f))
#define FORWARD(per_thread, arity, f) \
  { return gpumock::hip::call_through(per_thread, f WITH_COMMA(EACH_##arity(ARGUMENT, f))); }

#pragma GCC visibility push(default)

#define ALIAS(symbol, node, name, per_thread, arity)                             \
  FUNCTION(export_##symbol, arity, gpumock::hip::boundaries::name) asm(#symbol); \
  FUNCTION(export_##symbol, arity, gpumock::hip::boundaries::name)               \
  FORWARD(per_thread, arity, gpumock::hip::boundaries::name)
// The declaration makes the compiler compare the signature with the header's.
#define MODELLED(name, node, body, risk, arity, signature) \
  extern "C" std::type_identity_t<signature> name;         \
  ALIAS(name, node, name, false, arity)
// In C's calling conventions, a function may ignore arguments that it was never told of.
#define NOT_MODELLED(name, node, answer)                                    \
  decltype(gpumock::hip::answer({})) refuse_##name() asm(#name);            \
  decltype(gpumock::hip::answer({})) refuse_##name() {                      \
    return gpumock::hip::answer(                                            \
        gpumock::hip::call_through(false, gpumock::hip::boundaries::name)); \
  }
#include "mock_hip/entry_points.def"

#pragma GCC visibility pop
