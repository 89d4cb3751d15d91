#pragma once

#include <span>

#include "core/calls/entry_point.hpp"

namespace gpumock::hip {

std::span<const core::NamedCode> result_codes();

}  // namespace gpumock::hip
