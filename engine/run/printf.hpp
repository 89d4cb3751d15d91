// A kernel's printf, which is C's with OpenCL's vectors.
#pragma once

#include <functional>
#include <string>

#include "engine/abi.hpp"

namespace gpumock::engine {

// Gives the string at an address, or as much of it as is asked for. It may leave by a jump.
using ReadText = std::function<std::string_view(std::uint64_t address, std::size_t most)>;

// Gives the next argument, which the format says has so many bytes; null if there is none.
using NextArgument = std::function<const abi::PrintArgument*(unsigned bytes)>;

// Returns false, with the text so far appended, if the format is malformed or has too few
// arguments.
bool append_formatted(std::string& output, std::string_view format,
                      const NextArgument& next_argument, const ReadText& read_text);

}  // namespace gpumock::engine
