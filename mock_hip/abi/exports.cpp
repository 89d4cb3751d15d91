// The symbols of every libamdhip64 and libhiprtc. Each file's version script picks those that it
// has.
#include "core/calls/exports.hpp"

#include <limits>

#include "mock_hip/abi/boundaries.hpp"
#include "mock_hip/abi/major_version.hpp"

namespace gpumock::hip {
namespace {

// What a function that is not modelled returns, by its type.
hipError_t as_code(hipError_t code) { return code; }
const char* as_text(hipError_t /*code*/) { return "not supported"; }
long as_number(hipError_t /*code*/) { return -1; }
float as_real(hipError_t /*code*/) { return std::numeric_limits<float>::quiet_NaN(); }
void as_nothing(hipError_t /*code*/) {}

template <auto answer, hipError_t (*refuse)()>
auto refusal() {
  return answer(refuse());
}

}  // namespace

#define ALIAS(symbol, name, node, arity, per_thread) \
  EXPORT(export_##symbol, #symbol, per_thread, major_version, arity, boundaries::name)
#define MODELLED(name, body, purpose, risk, node, arity, ...) \
  EXPORT(export_##name, #name, false, major_version, arity, boundaries::name)
#define NOT_MODELLED(name, node, answer) \
  EXPORT(export_##name, #name, false, major_version, 0, (refusal<answer, boundaries::name>))
#include "mock_hip/abi/entry_points.def"

}  // namespace gpumock::hip

// These make the compiler compare each signature with the header's.
#define MODELLED(name, body, purpose, risk, node, arity, gate, signature) \
  extern "C" std::type_identity_t<signature> name;
#include "mock_hip/abi/entry_points.def"
