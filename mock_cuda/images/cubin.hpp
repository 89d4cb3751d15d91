// Reads and writes cubins.
#pragma once

#include "mock_cuda/images/images.hpp"
#include "mock_cuda/images/unit.hpp"

namespace gpumock::cuda::images::cubin {

Unit read(Bytes image, const Target& target);

// A cubin with the unit's symbols, attributes and data, and no code. The unit must be laid out.
std::vector<std::byte> write(const Unit& unit);

}  // namespace gpumock::cuda::images::cubin
