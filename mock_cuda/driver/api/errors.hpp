#pragma once

#include <span>

#include "core/calls/entry_point.hpp"

namespace gpumock::cuda {

std::span<const core::NamedCode> result_codes();

}  // namespace gpumock::cuda
