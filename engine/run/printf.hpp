// OpenCL C's printf, which is C's with vectors.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "engine/abi.hpp"

namespace gpumock::engine {

// Gives the string at an address, or as much of it as is asked for. It may leave by a jump.
using ReadText = std::function<std::string_view(std::uint64_t address, std::size_t most)>;

// Returns false, with the text so far appended, if the format is malformed or has too few
// arguments.
bool append_formatted(std::string& output, std::string_view format,
                      std::span<const abi::PrintArgument> arguments, const ReadText& read_text);

}  // namespace gpumock::engine
