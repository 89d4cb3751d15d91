// Choosing which libcuda.so.1 a program gets. The dynamic linker decides before any code runs.
#pragma once

#include <string>

namespace gpumock::core {

// Each is empty if there is none.
std::string loaded_cuda_library();
std::string installed_cuda_library();

// Sets the variables under which `program`, and what it starts, load this library.
void prefer_cuda_library(const std::string& library, const std::string& program);

}  // namespace gpumock::core
