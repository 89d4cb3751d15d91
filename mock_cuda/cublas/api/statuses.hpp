// The names of the status codes, for findings and faults.
#pragma once

#include <span>

#include "core/report/callee.hpp"

namespace gpumock::cublas {

std::span<const core::NamedCode> status_codes();

}  // namespace gpumock::cublas
