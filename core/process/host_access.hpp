// What the host does to memory that is not its to touch: it faults on gpumock's host-visible
// memory, or frees its own under the driver.
#pragma once

#include <ucontext.h>

#include <csignal>

namespace gpumock::core {

// For the fault handler. It raises any finding and opens the page, since on a real machine the
// access would succeed too. Returns false for a fault that has another cause.
bool let_host_access_go_on(const siginfo_t& fault, const ucontext_t& context);

// For the handler of a deadly signal, whose cause may be the stale value of an early read.
void report_doubtful_reads_in_crash();

}  // namespace gpumock::core
