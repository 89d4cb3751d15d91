#pragma once

#include <span>

#include "core/calls/entry_point.hpp"

namespace gpumock::cudart {

std::span<const core::NamedCode> result_codes();
// Makes a failure this thread's last error.
void note_result(core::Code code);

}  // namespace gpumock::cudart
