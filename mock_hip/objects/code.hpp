// What an image holds for the device: kernels and variables, and code for the engine if there is
// any that is portable.
#pragma once

#include <memory>

#include "device_code/amdgpu/code_object.hpp"
#include "engine/cache.hpp"

namespace gpumock::hip {

struct Code {
  // As the runtime sees them. Only machine code says how many registers a kernel takes.
  device_code::ModuleInterface interface;
  std::shared_ptr<const engine::Module> program;
  std::string why_not_run;  // to follow "because"; if so, the program is empty
};

// Slow, and for use without the lock.
device_code::ImageOrRefusal<Code> read_code(device_code::Bytes image, const std::string& target,
                                            const engine::Cache& cache);

}  // namespace gpumock::hip
