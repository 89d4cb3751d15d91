// Raises `device-pointer-on-host`.
#pragma once

#include <ucontext.h>

#include <csignal>

namespace gpumock::core {

// For the fault handler. The program then crashes, as it would on a real GPU's address.
void explain_if_device_memory(const siginfo_t& fault, const ucontext_t& context);

}  // namespace gpumock::core
