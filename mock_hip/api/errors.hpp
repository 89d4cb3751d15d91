#pragma once

#include <span>

#include "core/calls/entry_point.hpp"

namespace gpumock::hip {

std::span<const core::NamedCode> result_codes();
// Makes it this thread's last error. HIP 5 and 6 do so with success too.
void note_result(core::Code code);

}  // namespace gpumock::hip
