// The workloads that need a new process for each measurement: they count its start or its memory,
// or an earlier run's heap would flatter them.
#include "benchmarks/isolated_workloads.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <stdexcept>

#include <gpumock/control.h>

namespace gpumock::bench {
namespace {

constexpr int long_run = 10'000'000;
constexpr int replacements = 500'000;
constexpr std::size_t queue_count = 16;
// Work that recursed once for each command or node would overflow it.
constexpr std::size_t small_stack = std::size_t{256} << 10;

// Time for one create + release, and bytes for one live object.
template <std::size_t count>
Measurement among_live_objects(Device& device) {
  std::vector<Handle> live(count);
  const Measurement filling = measure(
      [&] { std::ranges::generate(live, [&] { return device.create_buffer(buffer_size); }); });
  const auto replace = [&] {
    for (int i = 0; i < replacements; ++i) device.release_buffer(device.create_buffer(buffer_size));
  };
  replace();  // until the quarantine is full
  const double seconds = seconds_of(replace);
  for (Handle buffer : live) device.release_buffer(buffer);
  return {seconds / replacements, filling.bytes / count};
}

Measurement many_creations(Device& device) {
  return measure([&] {
    for (int i = 0; i < long_run; ++i) device.release_buffer(device.create_buffer(buffer_size));
  });
}

Measurement many_writes(Device& device) {
  const std::array<char, small_transfer> bytes{};
  const Bench bench(device, bytes.size());
  return measure([&] {
    for (int i = 0; i < long_run; ++i) {
      device.write_and_wait(bench.queue, bench.to, bytes.data(), bytes.size());
    }
  });
}

// Nothing then runs until the final wait.
void keep_commands_pending() {
  set_option("schedule", "lazy");
  set_option("idle-ms", "60000");
}

template <std::size_t count>
Measurement pending_commands(Device& device) {
  keep_commands_pending();
  const Bench bench(device, small_transfer);
  std::array<Handle, queue_count> queues{};
  std::ranges::generate(queues, [&] { return device.create_queue(); });
  const Measurement result =
      measure([&] { device.run_chain(queues, bench.to, bench.from, count); });
  for (Handle queue : queues) device.release_queue(queue);
  return result;
}

template <std::size_t count>
Measurement graph_of_nodes(Device& device) {
  keep_commands_pending();
  const Bench bench(device, small_transfer);
  return measure([&] { device.run_graph(bench.queue, bench.to, bench.from, count); });
}

constexpr IsolatedWorkload isolated_workloads[] = {
    {"live_1k", among_live_objects<1'000>},    {"live_1M", among_live_objects<1'000'000>},
    {"create_10M", many_creations, 1},         {"write_10M", many_writes, 1},
    {"pending_10k", pending_commands<10'000>}, {"pending_100k", pending_commands<100'000>},
    {"graph_10k", graph_of_nodes<10'000>},     {"graph_100k", graph_of_nodes<100'000>},
};

const std::vector<IsolatedWorkload>& all_isolated_workloads() {
  static const auto all = [] {
    std::vector<IsolatedWorkload> both(std::begin(isolated_workloads),
                                       std::end(isolated_workloads));
    both.insert(both.end(), growth_workloads().begin(), growth_workloads().end());
    return both;
  }();
  return all;
}

// Returns what the program printed.
std::string output_of(std::vector<std::string> words, std::vector<std::string> variables = {}) {
  const auto pointers_to = [](std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    std::ranges::transform(strings, pointers.begin(),
                           [](std::string& text) { return text.data(); });
    return pointers;
  };
  for (char** variable = environ; *variable; ++variable) variables.emplace_back(*variable);
  std::array<int, 2> ends{};
  CHECKED(pipe(ends.data()));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  CHECKED(posix_spawn(&child, words[0].c_str(), &actions, nullptr, pointers_to(words).data(),
                      pointers_to(variables).data()));
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  int status = 0;
  waitpid(child, &status, 0);
  std::string output(256, '\0');
  output.resize(std::max(read(ends[0], output.data(), output.size()), ssize_t{0}));
  close(ends[0]);
  if (status != 0) throw std::runtime_error(fmt::format("{} ended with {:#x}", words[0], status));
  return output;
}

void start_to_first_context(benchmark::State& state, const Driver& driver) {
  for ([[maybe_unused]] auto iteration : state) {
    output_of({driver.first_context_program}, {"OCL_ICD_VENDORS=" + driver.icd});
  }
}

void in_new_process(benchmark::State& state, const char* workload, const Driver& driver) {
  for ([[maybe_unused]] auto iteration : state) {
    const std::string output = output_of({"/proc/self/exe", isolated_flag, workload, driver.name});
    if (output.empty()) throw std::runtime_error("this API has no such case");
    std::size_t end = 0;
    state.SetIterationTime(std::stod(output, &end));
    state.counters["bytes"] = std::stod(output.substr(end));
  }
}

void require_findings(std::size_t expected) {
  std::size_t count = 0;
  gpumock_visit_findings(
      [](const gpumock_finding*, void* data) { ++*static_cast<std::size_t*>(data); }, &count);
  if (count != expected) throw std::runtime_error(fmt::format("it raised {} findings", count));
}

}  // namespace

double status_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field)) return 1024 * std::stod(line.substr(field.size()));
  }
  throw std::runtime_error("/proc/self/status has no " + field);
}

void register_isolated_workloads() {
  for (const Driver& driver : drivers()) {
    add_benchmark(name_on(driver, "start"), few_repetitions, [&](benchmark::State& state) {
      start_to_first_context(state, driver);
    })->UseRealTime();
  }
  for (const IsolatedWorkload& workload : all_isolated_workloads()) {
    for (const Driver& driver : drivers()) {
      if (!driver.is_fake) continue;
      add_benchmark(name_on(driver, workload.name), workload.repetitions,
                    [&](benchmark::State& state) { in_new_process(state, workload.name, driver); })
          ->UseManualTime()
          ->Iterations(1);
    }
  }
}

void run_isolated(const std::string& workload_name, const std::string& driver_name) {
  const auto workload =
      std::ranges::find(all_isolated_workloads(), workload_name, &IsolatedWorkload::name);
  const auto driver = std::ranges::find(drivers(), driver_name, &Driver::name);
  if (workload == all_isolated_workloads().end() || driver == drivers().end()) {
    throw std::runtime_error(
        fmt::format("no workload is called {}/{}", workload_name, driver_name));
  }
  if (gpumock_select_drivers() != GPUMOCK_OK) throw std::runtime_error(gpumock_last_error());
  const rlimit stack{small_stack, small_stack};
  CHECKED(setrlimit(RLIMIT_STACK, &stack));
  try {
    const Measurement result = workload->run(*driver->open());
    require_findings(result.findings);
    fmt::print("{} {}\n", result.seconds, result.bytes);
  } catch (const NotInThisApi&) {
    _exit(0);
  }
}

}  // namespace gpumock::bench
