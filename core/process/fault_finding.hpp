// Raising a finding from the handler of a memory fault.
#pragma once

#include <ucontext.h>

#include <functional>

#include "core/report/callee.hpp"

namespace gpumock::core {

// Calls `raise_at` under the machine's lock, with the stack of the faulting instruction, and
// completes the report for a process that is about to die of `signal`.
void report_fault(const Callee& callee, int signal, const ucontext_t& context,
                  const std::function<void(SiteId)>& raise_at);

}  // namespace gpumock::core
