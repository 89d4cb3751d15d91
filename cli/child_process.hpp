#pragma once

#include <string>
#include <vector>

#include "core/findings/run_report.hpp"

namespace gpumock::cli {

// Runs the command to its end. Signals that would end this process go to it instead, so that its
// findings can still be reported. Throws std::system_error if it cannot be started.
core::Ending run_child_process(std::vector<std::string> command);

}  // namespace gpumock::cli
