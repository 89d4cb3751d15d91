// The findings of an earlier JSON report, which a project has accepted.
#pragma once

#include <map>
#include <set>
#include <string>

#include "core/report/finding.hpp"

namespace gpumock::core {

// What stays the same when lines move, or the project is built elsewhere: the rule, the API
// function, and the names of the program's own functions and files in each stack.
std::string fingerprint_of(const Finding& finding);

class Baseline {
 public:
  // Throws InputError.
  explicit Baseline(const std::string& file);

  // One function may make the same mistake on several lines. The whole run may have as many of
  // those as the baseline has; one more is not accepted, and gets a remark. It needs the lock.
  bool accepts(Finding& finding) const;

 private:
  // By fingerprint: the findings that have it, told apart by their lines.
  std::map<std::string, std::set<std::string>> known_;
};

}  // namespace gpumock::core
