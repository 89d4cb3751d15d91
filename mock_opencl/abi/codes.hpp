#pragma once

#include <span>

#include "core/calls/entry_point.hpp"

namespace gpumock::opencl {

std::span<const core::NamedCode> result_codes();

}  // namespace gpumock::opencl
