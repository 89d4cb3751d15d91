// Runs each case in a process of its own.
#pragma once
#include <string>
#include <vector>

#include "support/observe.hpp"

namespace conformance {

struct Outcome {
  std::vector<std::string> lines;
  std::string skip_reason;  // empty if the case ran
};

// A call that crashes is reported as CRASH, and its case runs again without it, so that one crash
// hides no other answer.
std::vector<Outcome> run_isolated(const std::vector<Case>& selected, size_t jobs);

}  // namespace conformance
