// Which of the machine's devices a process sees.
#pragma once

#include <string>
#include <vector>

namespace gpumock::hip {

// The 16 digits of the UUID of the device at that place in the machine.
std::string uuid_digits(unsigned place);

// Their places in the machine, by ordinal. Asking fixes the machine's shape.
std::vector<unsigned> read_visible_devices();

bool has_devices();

}  // namespace gpumock::hip
