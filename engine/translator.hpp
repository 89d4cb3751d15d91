// Khronos's translator from SPIR-V to LLVM bitcode. It runs as a program of its own, because it
// ends its process on input that it does not like.
#pragma once

#include <string>

#include "device_code/spirv/plain_module.hpp"

namespace gpumock::engine {

struct Translation {
  std::string bitcode;
  std::string problem;
};

Translation run_translator(const device_code::spirv::PlainModule& module);

}  // namespace gpumock::engine
