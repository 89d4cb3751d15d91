// Arithmetic on doubles, in any rounding mode.
#pragma once

#include "engine/abi.hpp"

namespace gpumock::engine {

// The operands that the operation does not have are ignored.
double compute_rounded(abi::RoundedOperation operation, abi::Rounding rounding, double x, double y,
                       double z);

}  // namespace gpumock::engine
