// The findings of an earlier JSON report, which a project has accepted.
#pragma once

#include <map>
#include <string>

#include "core/report/finding.hpp"

namespace gpumock::core {

// What stays the same when lines move, or the project is built elsewhere: the rule, the API
// function, and the names of the program's own functions and files in each stack.
std::string fingerprint_of(const Finding& finding);

class Journal;

class Baseline {
 public:
  // Throws InputError.
  explicit Baseline(const std::string& file);

  // Spares each process of that run the reading of the file.
  void share_through(const Journal& run) const;

  // One function may make the same mistake on several lines. The whole run may have as many of
  // those as the baseline has; one more is not accepted, and gets a remark. It needs the lock.
  bool accepts(Finding& finding) const;

 private:
  std::string topic_;
  // By fingerprint: how many findings have it, and differ in their lines.
  std::map<std::string, std::size_t> known_;
};

}  // namespace gpumock::core
