// Reads and writes cubins.
#pragma once

#include "device_code/cuda/images.hpp"
#include "device_code/cuda/unit.hpp"

namespace gpumock::device_code::cuda::cubin {

Unit read(Bytes image, const Target& target);

// A cubin with the unit's symbols, attributes data and PTX, and no machine code. The unit must be
// laid out.
std::vector<std::byte> write(const Unit& unit);

}  // namespace gpumock::device_code::cuda::cubin
