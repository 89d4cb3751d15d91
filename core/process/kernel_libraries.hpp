// The libraries of the `kernels` option, whose constructors set stand-ins through control.h.
#pragma once

namespace gpumock::core {

// Their stand-ins outlast every test. It must not be called under the machine's lock.
// Throws InputError.
void load_kernel_libraries();

}  // namespace gpumock::core
