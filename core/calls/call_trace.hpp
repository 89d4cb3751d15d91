// Calls in the trace.
#pragma once

#include "core/report/trace.hpp"

namespace gpumock::core {

class Call;

void trace_call(Call& call, const void* handle, TraceMark began);

}  // namespace gpumock::core
