// Rewrites a module from any compiler into one that an older translator can read: without hints and
// debug information, specialised, and with its built-in variables and source lines as ordinary
// imports.
#pragma once

#include <string>

#include "device_code/spirv/module.hpp"

namespace gpumock::device_code::spirv {

// A built-in variable is imported by this and its number.
inline constexpr std::string_view built_in_prefix = "gpumock.built_in.";
// A call of this function, with an index into `lines`, stands before the instructions of that line.
inline constexpr std::string_view line_function = "gpumock.line";

struct SourceLine {
  std::string function;
  std::string file;
  unsigned line = 0;
};
using InlinedLines = std::vector<SourceLine>;  // innermost first

struct PlainModule {
  std::string problem;  // empty if the rest is there
  std::vector<std::uint32_t> words;
  std::vector<InlinedLines> lines;
  // The translator that made it has kept what OpenCL C's source said of the parameters.
  bool has_argument_info = false;
};

// Thread-safe, and takes any bytes.
PlainModule make_plain(std::span<const std::byte> bytes, std::span<const Specialization> values);

}  // namespace gpumock::device_code::spirv
