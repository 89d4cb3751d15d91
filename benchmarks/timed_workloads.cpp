// The workloads that Google Benchmark repeats in this process.
#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <thread>

#include <gpumock/control.h>

#include "benchmarks/workloads.hpp"

namespace gpumock::bench {
namespace {

constexpr int operations_of_a_thread = 100'000;

void create_and_release(benchmark::State& state, Device& device) {
  for ([[maybe_unused]] auto iteration : state) {
    device.release_buffer(device.create_buffer(buffer_size));
  }
}

void create_and_release_without_stacks(benchmark::State& state, Device& device) {
  set_option("stacks", "off");
  create_and_release(state, device);
  set_option("stacks", "on");
}

void write_and_wait(benchmark::State& state, Device& device) {
  const std::array<char, small_transfer> bytes{};
  const Bench bench(device, bytes.size());
  for ([[maybe_unused]] auto iteration : state) {
    device.write_and_wait(bench.queue, bench.to, bytes.data(), bytes.size());
  }
}

// The same work in all, on one thread or shared between two.
template <int thread_count>
void share_between_threads(benchmark::State& state, Device& device) {
  const auto work = [&] {
    device.enter_thread();
    const std::array<char, small_transfer> bytes{};
    Handle queue = device.create_queue();
    for (int i = 0; i < operations_of_a_thread / thread_count; ++i) {
      Handle buffer = device.create_buffer(bytes.size());
      device.write_and_wait(queue, buffer, bytes.data(), bytes.size());
      device.release_buffer(buffer);
    }
    device.release_queue(queue);
  };
  for ([[maybe_unused]] auto iteration : state) {
    std::array<std::jthread, thread_count> threads;
    for (std::jthread& thread : threads) thread = std::jthread(work);
  }
}

// Each of the three large transfers touches its memory before the clock starts.
void large_write(benchmark::State& state, Device& device) {
  const std::vector<char> bytes(large_transfer, 1);
  const Bench bench(device, bytes.size());
  device.write_and_wait(bench.queue, bench.to, bytes.data(), bytes.size());
  for ([[maybe_unused]] auto iteration : state) {
    device.write_and_wait(bench.queue, bench.to, bytes.data(), bytes.size());
  }
}

void large_copy(benchmark::State& state, Device& device) {
  const std::vector<char> bytes(large_transfer, 1);
  const Bench bench(device, bytes.size());
  for (Handle buffer : {bench.to, bench.from}) {
    device.write_and_wait(bench.queue, buffer, bytes.data(), bytes.size());
  }
  for ([[maybe_unused]] auto iteration : state) {
    device.copy_and_wait(bench.queue, bench.to, bench.from, bytes.size());
  }
}

void large_memcpy(benchmark::State& state) {
  const std::vector<char> from(large_transfer, 1);
  std::vector<char> to(large_transfer, 2);
  for ([[maybe_unused]] auto iteration : state) {
    std::memcpy(to.data(), from.data(), from.size());
    benchmark::DoNotOptimize(to.data());
    benchmark::ClobberMemory();
  }
}

struct TimedWorkload {
  const char* name;
  void (*run)(benchmark::State&, Device&);
  int repetitions;
  bool is_for_peers_too = false;
};

constexpr TimedWorkload timed_workloads[] = {
    {"create", create_and_release, many_repetitions, true},
    {"create_no_stacks", create_and_release_without_stacks, many_repetitions},
    {"write", write_and_wait, many_repetitions, true},
    {"one_thread", share_between_threads<1>, many_repetitions},
    {"two_threads", share_between_threads<2>, many_repetitions},
    {"large_write", large_write, few_repetitions},
    {"large_copy", large_copy, few_repetitions},
};

}  // namespace

Bench::Bench(Device& on, std::size_t size)
    : device(on),
      queue(on.create_queue()),
      to(on.create_buffer(size)),
      from(on.create_buffer(size)) {}

Bench::~Bench() {
  device.release_buffer(from);
  device.release_buffer(to);
  device.release_queue(queue);
}

void set_option(const char* name, const char* value) {
  if (gpumock_set_option(name, value) != GPUMOCK_OK) throw std::runtime_error(gpumock_last_error());
}

benchmark::internal::Benchmark* add_benchmark(const std::string& name, int repetitions,
                                              std::function<void(benchmark::State&)> run) {
  const auto run_or_skip = [run = std::move(run)](benchmark::State& state) {
    try {
      run(state);
    } catch (const std::runtime_error& error) {
      state.SkipWithError(error.what());
    }
  };
  // Other work on the machine only ever adds time.
  const auto least = [](const std::vector<double>& values) { return std::ranges::min(values); };
  return benchmark::RegisterBenchmark(name.c_str(), run_or_skip)
      ->Repetitions(repetitions)
      ->ComputeStatistics(best_repetition, least);
}

void register_timed_workloads() {
  for (const TimedWorkload& workload : timed_workloads) {
    for (const Driver& driver : drivers()) {
      if (!driver.is_fake && !workload.is_for_peers_too) continue;
      add_benchmark(name_on(driver, workload.name), workload.repetitions,
                    [&](benchmark::State& state) { workload.run(state, *driver.open()); })
          ->UseRealTime();
    }
  }
  add_benchmark("memcpy/libc", few_repetitions, large_memcpy)->UseRealTime();
}

}  // namespace gpumock::bench
