#pragma once

#include <span>

#include "core/calls/entry_point.hpp"

namespace gpumock::hip {

std::span<const core::NamedCode> result_codes();
// Makes it this thread's last error. HIP 5 and 6 do so with success too.
std::span<const core::NamedCode> rtc_result_codes();
void forget_errors();
void note_result(core::Code code);

}  // namespace gpumock::hip
