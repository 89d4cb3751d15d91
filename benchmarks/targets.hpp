// Holds the measurements of one run against the project's targets.
#pragma once

#include <benchmark/benchmark.h>

#include <map>
#include <string>
#include <vector>

namespace gpumock::bench {

class TargetReporter : public benchmark::ConsoleReporter {
 public:
  TargetReporter() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override;
  // Prints a table, with a column for each fake.
  void Finalize() override;

 private:
  // By "WORKLOAD/DRIVER". With repetitions, these are the medians.
  std::map<std::string, double> seconds_;
  std::map<std::string, double> bytes_;
};

}  // namespace gpumock::bench
