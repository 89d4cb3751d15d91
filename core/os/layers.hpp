// Where the layers over real drivers are, and whether they are selected. This needs no lock.
#pragma once

#include <string>

namespace gpumock::core {

// The paths of the libraries whose names CUDA's layer and OpenCL's front go by.
inline constexpr const char* real_cuda_variable = "GPUMOCK_REAL_CUDA";
inline constexpr const char* real_opencl_variable = "GPUMOCK_REAL_OPENCL_LOADER";

std::string opencl_layer_path();
// It stands before a loader that has no layers.
std::string opencl_front_path();
std::string cuda_layer_path();

// For this process, if its loader has yet to start, and for its children. Other layers stay.
void set_opencl_layer(bool is_wanted);
bool is_opencl_layer_selected();

}  // namespace gpumock::core
