// Finds the relocatable device code in host objects and static libraries.
#pragma once

#include "mock_cuda/images/images.hpp"

namespace gpumock::cuda::images {

std::vector<Bytes> fatbins_in_object(Bytes object);
std::vector<Bytes> fatbins_in_archive(Bytes archive);

}  // namespace gpumock::cuda::images
