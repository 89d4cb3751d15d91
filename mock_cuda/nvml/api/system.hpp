// Whether the library has been initialised.
#pragma once

#include "mock_cuda/nvml/nvml.hpp"

namespace gpumock::nvml {

// Its failure is no finding: programs call a function to learn whether they must initialise it.
Result<> require_initialised();

}  // namespace gpumock::nvml
