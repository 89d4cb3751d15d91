// Signal handlers that come before the application's, and leave those to do what they did.
#pragma once

#include <csignal>

namespace gpumock::core {

using SignalHandler = void (*)(int signal, siginfo_t& info, ucontext_t& context);
// Returns whether it has removed the cause.
using FaultHandler = bool (*)(const siginfo_t& info, const ucontext_t& context);

// The signal then takes its usual course. A handler that the application installs later comes
// first.
void handle_signal(int signal, SignalHandler handler);

// For faults on gpumock's own pages, which no handler of the application's must see.
void handle_own_faults(FaultHandler handler);
// Puts that handler before any other, now and whenever the application installs one. Returns
// whether it could. This and the next need the machine's lock.
bool claim_own_faults();
// Whether a correct program could tell such a fault from none: under a debugger, which stops at it,
// or with a thread that blocks the signal.
bool would_notice_faults();

}  // namespace gpumock::core
