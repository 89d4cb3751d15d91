// Choosing which CUDA and HIP libraries a program gets. It names them itself, with no loader in
// between, so the dynamic linker decides before any code runs.
#pragma once

#include <string>

namespace gpumock::core {

// Each gives the path of the library with that name; empty if there is none.
std::string fake_driver(const std::string& name);
std::string loaded_driver(const std::string& name);
std::string installed_driver(const std::string& name);

// The path of the layer, which it tells where the machine's driver is; empty if either is missing.
std::string prepare_cuda_layer();
// The same for the front of OpenCL's loader; empty if that loader takes layers by itself.
std::string prepare_opencl_front(const std::string& loader);

// These set the variables under which `program`, and what it starts, load the library or the fakes.
void prefer_driver(const std::string& library, const std::string& program);
void prefer_fake_drivers(const std::string& program);

}  // namespace gpumock::core
