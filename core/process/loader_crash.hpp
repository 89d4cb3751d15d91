#pragma once

#include <csignal>

namespace gpumock::core {

// A loader reads the driver's function table through a call's first handle, so a garbage handle
// crashes before any fake can refuse it. If this fault is such a crash, raises invalid-handle.
// Where the loader got as far as jumping through the garbage, nothing shows that it was a loader.
void explain_if_loader_crashed(const siginfo_t& fault, const ucontext_t& context);

}  // namespace gpumock::core
