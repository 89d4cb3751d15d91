// What is measured. Each workload is written once, for every API.
#pragma once

#include <benchmark/benchmark.h>

#include <string>
#include <vector>

#include "benchmarks/drivers.hpp"

namespace gpumock::bench {

// Registers "WORKLOAD/DRIVER" for each pair that makes sense.
void register_timed_workloads();
void register_isolated_workloads();

// An isolated workload starts this program again with this argument first.
inline constexpr const char* isolated_flag = "--isolated";
void run_isolated(const std::string& workload, const std::string& driver);

inline constexpr std::size_t buffer_size = 4096;
inline constexpr std::size_t large_transfer = std::size_t{256} << 20;

// A queue and two buffers, for as long as a workload runs.
struct Bench {
  Bench(Device& on, std::size_t size);
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench();

  Device& device;
  Handle queue;
  Handle to;
  Handle from;
};

inline constexpr int few_repetitions = 9;
inline constexpr int many_repetitions = 30;
// The statistic that is reported.
inline constexpr const char* best_repetition = "min";

inline std::string name_on(const Driver& driver, const std::string& workload) {
  return workload + "/" + driver.name;
}

void set_option(const char* name, const char* value);
// An exception makes the benchmark skip, with its message.
benchmark::internal::Benchmark* add_benchmark(const std::string& name, int repetitions,
                                              std::function<void(benchmark::State&)> run);

}  // namespace gpumock::bench
