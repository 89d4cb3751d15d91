// Writes clang's diagnostics as a compiler prints them.
#pragma once

#include <string>

#include "mock_opencl/compiler/translation_unit.hpp"

namespace gpumock::opencl::compiler {

struct BuildLog {
  std::string text;
  bool has_errors = false;
};

BuildLog read_build_log(const TranslationUnit& unit);

}  // namespace gpumock::opencl::compiler
