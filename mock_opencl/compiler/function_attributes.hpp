// The `kernel` keyword and the attributes of a function declaration.
#pragma once

#include <string>
#include <vector>

#include "mock_opencl/compiler/translation_unit.hpp"

namespace gpumock::opencl::compiler {

struct Attribute {
  std::string name;
  std::vector<std::string> arguments;  // with macros expanded
};

struct FunctionAttributes {
  bool is_kernel = false;
  std::vector<Attribute> list;

  bool has(std::string_view name) const;
};

// Adds what is written on this declaration. A function has the attributes of all its declarations.
void collect_attributes(const TranslationUnit& unit, CXCursor function,
                        FunctionAttributes& attributes);

}  // namespace gpumock::opencl::compiler
