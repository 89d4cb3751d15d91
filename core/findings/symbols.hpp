// Turns code addresses into functions, files and lines.
#pragma once

#include <vector>

#include "core/findings/finding.hpp"
#include "core/process/libraries.hpp"

namespace gpumock::core {

// The name itself, unless it is a C++ symbol.
std::string demangled(const char* name);

// At least one frame; more where calls were inlined, innermost first.
const std::vector<Frame>& symbolize(const CodeAddress& address);

}  // namespace gpumock::core
