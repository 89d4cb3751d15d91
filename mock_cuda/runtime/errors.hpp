#pragma once

#include <span>

#include "core/calls/entry_point.hpp"

namespace gpumock::cudart {

std::span<const core::NamedCode> result_codes();
// Makes a failure this thread's last error.
void note_result(core::Code code);
// How a call fails when a sweep or a lost device makes it; 0 if it only frees, asks or sets.
core::Code fault_code(const core::EntryPoint& entry);

}  // namespace gpumock::cudart
