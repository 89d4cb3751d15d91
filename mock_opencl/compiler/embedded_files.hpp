// The source and its embedded headers, as files that exist only in memory.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "mock_opencl/compiler/compiler.hpp"

namespace gpumock::opencl::compiler {

inline constexpr const char* embedded_folder = "/gpumock-embedded";
inline constexpr const char* embedded_source_path = "/gpumock-embedded/<source>";

using FileContents = std::map<std::string, std::string>;  // by path

FileContents embedded_files(std::string_view source, std::span<const Header> headers);

}  // namespace gpumock::opencl::compiler
