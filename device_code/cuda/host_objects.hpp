// Finds the relocatable device code in host objects and static libraries.
#pragma once

#include "device_code/cuda/images.hpp"

namespace gpumock::device_code::cuda {

std::vector<Bytes> fatbins_in_object(Bytes object);
std::vector<Bytes> fatbins_in_archive(Bytes archive);

}  // namespace gpumock::device_code::cuda
