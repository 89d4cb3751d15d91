// For the workloads that are measured in a process of their own.
#pragma once

#include <chrono>
#include <span>

#include "benchmarks/workloads.hpp"

namespace gpumock::bench {

struct Measurement {
  double seconds = 0;
  double bytes = 0;
  std::size_t findings = 0;  // that it was meant to raise
};

template <typename Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// A field of /proc/self/status.
double status_bytes(const std::string& field);

// The bytes are the growth from before the work to its peak.
template <typename Work>
Measurement measure(Work work) {
  const double before = status_bytes("VmRSS:");
  const double seconds = seconds_of(work);
  return {seconds, status_bytes("VmHWM:") - before};
}

struct IsolatedWorkload {
  const char* name;
  Measurement (*run)(Device&);
  int repetitions = few_repetitions;
};

// Those whose cost could grow faster than their work, or could hold other threads up.
std::span<const IsolatedWorkload> growth_workloads();

}  // namespace gpumock::bench
