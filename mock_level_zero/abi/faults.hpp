#pragma once

#include "core/calls/entry_point.hpp"

namespace gpumock::level_zero {

// The specification lets every call fail for want of memory or of a device. This picks the calls
// that really do, and gives 0 for the rest.
core::Code fault_code(const core::EntryPoint& entry);

}  // namespace gpumock::level_zero
