// Tells OpenCL's loader which drivers to load, in this process and its children, in ways that work
// under both ocl-icd and Khronos's loader. This needs no lock.
#pragma once

#include <string>
#include <vector>

namespace gpumock::core {

// These libraries and no others, in this order. Several last only as long as this process does.
// Throws InputError.
void select_icds(const std::vector<std::string>& libraries);
// Takes the fake out of the loaders' variables, where a parent process may have put it.
void deselect_fake_opencl();

// The libraries that the user has named in OCL_ICD_FILENAMES, with the fake's name made its path.
std::vector<std::string> named_icds();

}  // namespace gpumock::core
