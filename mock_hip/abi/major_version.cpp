#include "mock_hip/abi/major_version.hpp"

const int gpumock::hip::major_version = GPUMOCK_HIP_MAJOR_VERSION;
