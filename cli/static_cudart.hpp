// nvcc links NVIDIA's runtime statically by default, and that cannot run on the fake driver.
#pragma once

#include <string>

namespace gpumock::cli {

bool file_has_static_cudart(const std::string& path);
// Three indented lines.
std::string ways_to_relink_cudart();

// Says how to relink, if the program has it. The program still runs: it may use only the driver.
void warn_of_static_cudart(const std::string& program);

}  // namespace gpumock::cli
