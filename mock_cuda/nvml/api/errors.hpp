// The names of the return codes, for findings and faults.
#pragma once

#include <span>

#include "core/report/callee.hpp"

namespace gpumock::nvml {

std::span<const core::NamedCode> return_codes();

}  // namespace gpumock::nvml
