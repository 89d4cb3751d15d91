#pragma once

#include "mock_hip/objects/module.hpp"

namespace gpumock::hip {

// How many blocks of this size one compute unit can hold at once.
size_t active_blocks(const Function& function, size_t threads, size_t dynamic_shared_bytes);

}  // namespace gpumock::hip
