// The option strings of clCompileProgram, clLinkProgram and clBuildProgram.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpumock::opencl::compiler {

// A build takes the options of compiling: they include all those for linking an executable.
enum class Step : std::uint8_t { compile, link };

struct Options {
  std::string error;  // why the string is invalid; empty if it is valid

  std::vector<std::string> macros;  // NAME or NAME=VALUE, in the given order
  std::vector<std::string> include_folders;
  unsigned language_version = 0;  // 120 for -cl-std=CL1.2; 0 if none is given
  bool single_precision_constants = false;
  bool fast_relaxed_math = false;
  bool uniform_work_groups = false;
  bool argument_info = false;
  bool no_warnings = false;
  bool warnings_are_errors = false;
  bool create_library = false;
  bool enable_link_options = false;
};

Options parse_options(std::string_view text, Step step);

// "1.2" for 120.
std::string language_version_name(unsigned version);

}  // namespace gpumock::opencl::compiler
