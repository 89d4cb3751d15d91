// Injected faults.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/config/options.hpp"

namespace gpumock::core {

struct EntryPoint;

// Reads FUNCTION[@N][=CODE], where N counts from the next call. Throws InputError.
Fault parse_fault(std::string_view text);

// For a call that has been counted: the code that it is to fail with, or 0.
Code find_injected_fault(const EntryPoint& called);

}  // namespace gpumock::core
