// A run's findings as SARIF 2.1.0, which code scanning services and editors read.
#pragma once

#include <string>

#include "core/report/run_report.hpp"

namespace gpumock::core {

std::string sarif_text(const RunReport& report, const Ending& ending);

}  // namespace gpumock::core
