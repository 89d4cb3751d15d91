// Turns code addresses into functions, files and lines.
#pragma once

#include "core/os/libraries.hpp"
#include "core/report/finding.hpp"

namespace gpumock::core {

// At least one frame; more where calls were inlined, innermost first.
const Frames& symbolize(const CodeAddress& address);

}  // namespace gpumock::core
