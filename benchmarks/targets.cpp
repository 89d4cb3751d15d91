#include "benchmarks/targets.hpp"

#include <fmt/core.h>

#include <optional>

#include "benchmarks/workloads.hpp"

namespace gpumock::bench {
namespace {

constexpr double megabyte = 1e6;
constexpr double millisecond = 1e-3;

struct Target {
  const char* title;
  const char* workload;
  // With no driver, it is the same fake's. Null if the target is one of memory, or of time in
  // `millisecond`s.
  const char* baseline;
  double limit;
  double unit = 1;
  bool is_throughput = false;
};

constexpr Target targets[] = {
    {"create + release, x PoCL", "create", "create/PoCL", 2.5},
    {"the same, stacks off, x PoCL", "create_no_stacks", "create/PoCL", 1},
    {"64-byte write + wait, x PoCL", "write", "write/PoCL", 0.1},
    {"64-byte write + wait, x Oclgrind", "write", "write/Oclgrind", 2},
    {"process start to first context, x PoCL", "start", "start/PoCL", 0.15},
    {"create + release among 1,000,000 objects, x 1,000", "live_1M", "live_1k", 1.5},
    {"bytes for each live object", "live_1M", nullptr, 400},
    {"MB of growth in 10,000,000 create + release", "create_10M", nullptr, 128, megabyte},
    {"MB of growth in 10,000,000 write + wait", "write_10M", nullptr, 128, megabyte},
    {"100,000 pending commands, x 10,000", "pending_100k", "pending_10k", 12},
    {"a graph of 100,000 nodes, x 10,000", "graph_100k", "graph_10k", 12},
    {"throughput of two threads, x one", "two_threads", "one_thread", 0.7, 1, true},
    {"256 MB from the host, x memcpy", "large_write", "memcpy/libc", 2},
    {"256 MB between buffers, x memcpy", "large_copy", "memcpy/libc", 2},
    {"ms for a call beside a 256 MB copy", "beside_copy", nullptr, 5, millisecond},
    {"ms for a call beside a large module's load", "beside_module", nullptr, 5, millisecond},
    {"a queue for each of 30,000 tasks, x 3,000", "task_queues_30k", "task_queues_3k", 15},
    {"30,000 live queues, each awaited, x 3,000", "live_queues_30k", "live_queues_3k", 15},
    {"30,000 pinned blocks in turn, x 3,000", "pinned_30k", "pinned_3k", 15},
    {"30,000 managed or SVM blocks in turn, x 3,000", "managed_30k", "managed_3k", 15},
    {"30,000 mapped blocks in turn, x 3,000", "mapped_30k", "mapped_3k", 15},
    {"MB at the peak of the pinned blocks", "pinned_30k", nullptr, 200, megabyte},
    {"MB at the peak of the managed or SVM blocks", "managed_30k", nullptr, 200, megabyte},
    {"MB at the peak of the mapped blocks", "mapped_30k", nullptr, 200, megabyte},
    {"30,000 live maps of one buffer, x 3,000", "maps_30k", "maps_3k", 15},
    {"80,000 ranges from one stand-in, x 8,000", "ranges_80k", "ranges_8k", 15},
    {"100,000 live events, x 10,000", "events_100k", "events_10k", 15},
    {"bytes for each live event", "events_100k", nullptr, 800},
    {"60,000 different findings, x 6,000", "findings_60k", "findings_6k", 15},
    {"bytes for each finding", "findings_60k", nullptr, 3000},
};

std::optional<double> find_figure(const std::map<std::string, double>& figures, std::string name,
                                  const Driver& driver) {
  if (name.find('/') == std::string::npos) name = name_on(driver, name);
  const auto found = figures.find(name);
  return found == figures.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

void TargetReporter::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    const bool is_result = run.run_type == Run::RT_Aggregate ? run.aggregate_name == best_repetition
                                                             : run.repetitions <= 1;
    // Such a run has no time, and the reporter prints why.
    const bool has_failed = run.real_accumulated_time == 0;
    if (is_result || has_failed) ConsoleReporter::ReportRuns({run});
    if (!is_result || has_failed) continue;
    const std::string& name = run.run_name.function_name;
    seconds_[name] = run.GetAdjustedRealTime() / benchmark::GetTimeUnitMultiplier(run.time_unit);
    if (run.counters.contains("bytes")) bytes_[name] = run.counters.at("bytes");
  }
}

void TargetReporter::Finalize() {
  fmt::print("\n{:<50} {:>8}", "", "target");
  for (const Driver& driver : drivers()) {
    if (driver.is_fake) fmt::print("{:>11} ", driver.name);
  }
  for (const Target& target : targets) {
    fmt::print("\n{:<50} {} {:<5}", target.title, target.is_throughput ? ">=" : "<=", target.limit);
    for (const Driver& driver : drivers()) {
      if (!driver.is_fake) continue;
      const auto own =
          find_figure(target.baseline || target.unit == millisecond ? seconds_ : bytes_,
                      target.workload, driver);
      const auto base = target.baseline ? find_figure(seconds_, target.baseline, driver)
                                        : std::optional(target.unit);
      if (!own || !base) {
        fmt::print("{:>11} ", "-");
        continue;
      }
      const double figure = target.is_throughput ? *base / *own : *own / *base;
      const bool is_met = target.is_throughput ? figure >= target.limit : figure <= target.limit;
      fmt::print("{:>11.3g}{}", figure, is_met ? ' ' : '!');
    }
  }
  fmt::print("\n\n! misses its target; - was not measured\n");
}

}  // namespace gpumock::bench
