#pragma once

#include <span>

#include "core/calls/entry_point.hpp"

namespace gpumock::opencl {

std::span<const core::NamedCode> result_codes();
// 0 for a call that a fault sweep, or a lost device, must not fail.
core::Code fault_code_of(const core::EntryPoint& entry);

}  // namespace gpumock::opencl
