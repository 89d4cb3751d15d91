#pragma once

#include <string>
#include <vector>

#include <gpumock/control.h>
#include <gpumock/findings.hpp>

namespace gpumock::tests {

// Runs it as a whole program would be, and gives each finding's severity and rule.
template <typename Program>
std::vector<std::string> verdicts_on(Program program) {
  gpumock_begin_round();
  program();
  gpumock_end_round();
  std::vector<std::string> verdicts;
  for (const Finding& finding : take_findings())
    verdicts.push_back(finding.severity + " " + finding.rule);
  return verdicts;
}

inline const std::vector<std::string> only_warned{"warning invalid-call"};
inline const std::vector<std::string> warned_and_failed{"warning invalid-call",
                                                        "error invalid-call"};
inline const std::vector<std::string> only_failed{"error invalid-call"};

}  // namespace gpumock::tests
