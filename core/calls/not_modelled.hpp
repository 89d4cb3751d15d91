#pragma once

#include "core/calls/call.hpp"
#include "core/ledger/reject.hpp"

namespace gpumock::core {

// The whole of a function that is not modelled. An injected fault takes the place of the finding.
inline Code refuse_call(Call& call, Code not_supported) {
  const auto fault = call.injected_fault();
  call.set_code(fault ? *fault : unsupported(not_supported, "this function").code);
  return call.code();
}

}  // namespace gpumock::core
