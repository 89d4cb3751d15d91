// Measures the fakes beside PoCL and Oclgrind in one run, through the real loaders.
#include <cstdio>
#include <stdexcept>

#include "benchmarks/targets.hpp"
#include "benchmarks/workloads.hpp"

int main(int argc, char** argv) try {
  using namespace gpumock::bench;
  if (argc == 4 && argv[1] == std::string(isolated_flag)) {
    run_isolated(argv[2], argv[3]);
    return 0;
  }
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  select_drivers();
  register_timed_workloads();
  register_isolated_workloads();
  TargetReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  return 0;
} catch (const std::runtime_error& error) {
  std::fprintf(stderr, "benchmarks: %s\n", error.what());
  return 2;
}
