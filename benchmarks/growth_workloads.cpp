#include <algorithm>
#include <cstdio>
#include <future>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include <gpumock/control.h>

#include "benchmarks/isolated_workloads.hpp"

namespace gpumock::bench {
namespace {

template <std::size_t count>
Measurement queue_for_each_task(Device& device) {
  const Bench bench(device, count * word_size);
  std::vector<std::pair<Handle, Handle>> unreleased;
  const auto release_all = [&] {
    for (const auto& [queue, event] : std::exchange(unreleased, {})) {
      device.release_event(event);
      device.release_queue(queue);
    }
  };
  return measure([&] {
    for (std::size_t i = 0; i < count; ++i) {
      Handle queue = device.create_queue();
      device.fill_word(queue, bench.to, i * word_size);
      device.follow_event(bench.queue,
                          unreleased.emplace_back(queue, device.record_event(queue)).second);
      if (device.defers_releases()) release_all();
    }
    device.finish(bench.queue);
    release_all();
  });
}

template <std::size_t count>
Measurement many_live_queues(Device& device) {
  const Bench bench(device, count * word_size);
  std::vector<Handle> queues(count);
  return measure([&] {
    std::ranges::generate(queues, [&] { return device.create_queue(); });
    for (std::size_t i = 0; i < count; ++i) device.fill_word(queues[i], bench.to, i * word_size);
    for (Handle queue : queues) {
      device.finish(queue);
      device.release_queue(queue);
    }
  });
}

// The bytes are the whole process's peak.
template <HostMemory kind, std::size_t count>
Measurement host_blocks(Device& device) {
  const Bench bench(device, word_size);
  const double seconds = seconds_of([&] {
    for (std::size_t i = 0; i < count; ++i) device.use_host_block(kind, bench.queue, 60 << 10);
  });
  return {seconds, status_bytes("VmHWM:")};
}

template <std::size_t count>
Measurement live_maps(Device& device) {
  const Bench bench(device, count * word_size);
  return measure([&] { device.map_words(bench.queue, bench.to, count); });
}

template <std::size_t count>
Measurement scattered_ranges(Device& device) {
  const gpumock_stand_in touch_every_second_word = [](const gpumock_launch* launch, void*) {
    void* bytes = nullptr;
    bool has_failed =
        gpumock_launch_memory(launch, 0, GPUMOCK_WRITE, &bytes, nullptr) != GPUMOCK_OK;
    for (std::size_t i = 0; i < count && !has_failed; ++i) {
      const char* word = static_cast<char*>(bytes) + 2 * i * word_size;
      has_failed = gpumock_launch_touch(launch, word, word_size, GPUMOCK_WRITE) != GPUMOCK_OK;
    }
    return has_failed ? gpumock_last_error() : nullptr;
  };
  const Bench bench(device, 2 * count * word_size);
  device.load_and_launch(bench.queue, bench.to, 0);  // for the compiler to start
  CHECKED(gpumock_set_stand_in("touch", touch_every_second_word, nullptr, nullptr));
  return measure([&] { device.load_and_launch(bench.queue, bench.to, 0); });
}

// The bytes are for one event that has been recorded and has finished.
template <std::size_t count>
Measurement live_events(Device& device) {
  const Bench bench(device, word_size);
  std::vector<Handle> events(count);
  const Measurement all = measure([&] {
    std::ranges::generate(events, [&] { return device.record_event(bench.queue); });
    device.finish(bench.queue);
  });
  for (Handle event : events) device.release_event(event);
  return {all.seconds, all.bytes / count};
}

// Each is a double release of a buffer with a label of its own. The bytes are for one finding.
template <std::size_t count>
Measurement distinct_findings(Device& device) {
  CHECKED(std::freopen("/dev/null", "w", stderr) == nullptr);
  const auto release_twice = [&](std::size_t number) {
    Handle buffer = device.create_buffer(word_size);
    CHECKED(gpumock_set_label(buffer, ("buffer_" + std::to_string(number)).c_str()));
    try {
      for (;;) device.release_buffer(buffer);
    } catch (const std::runtime_error&) {
      // The second release is refused.
    }
  };
  release_twice(count);  // for the debug information to be read
  const Measurement all = measure([&] {
    for (std::size_t i = 0; i < count; ++i) release_twice(i);
  });
  return {all.seconds, all.bytes / count, count + 1};
}

// The time of the slowest small call that this thread makes while another does `work`.
template <typename Work>
Measurement slowest_call_during(Device& device, Work work) {
  const Bench bench(device, word_size);
  auto working = std::async(std::launch::async, [&] {
    device.enter_thread();
    work();
  });
  double slowest = 0;
  while (working.wait_for(std::chrono::microseconds(100)) != std::future_status::ready) {
    slowest = std::max(slowest, seconds_of([&] { device.fill_word(bench.queue, bench.to, 0); }));
  }
  device.finish(bench.queue);
  working.get();
  return {slowest};
}

Measurement beside_large_copy(Device& device) {
  const std::unique_ptr<char[]> untouched(new char[large_transfer]);
  return slowest_call_during(device, [&] {
    const Bench bench(device, large_transfer);
    device.write_and_wait(bench.queue, bench.from, untouched.get(), large_transfer);
    device.copy_and_wait(bench.queue, bench.to, bench.from, large_transfer);
  });
}

Measurement beside_large_module(Device& device) {
  const Bench bench(device, word_size);
  return slowest_call_during(device,
                             [&] { device.load_and_launch(bench.queue, bench.to, 50'000); });
}

constexpr int slow_repetitions = 3;
constexpr IsolatedWorkload all_growth_workloads[] = {
    {"task_queues_3k", queue_for_each_task<3'000>},
    {"task_queues_30k", queue_for_each_task<30'000>},
    {"live_queues_3k", many_live_queues<3'000>},
    {"live_queues_30k", many_live_queues<30'000>},
    {"pinned_3k", host_blocks<HostMemory::pinned, 3'000>, slow_repetitions},
    {"pinned_30k", host_blocks<HostMemory::pinned, 30'000>, slow_repetitions},
    {"managed_3k", host_blocks<HostMemory::managed, 3'000>, slow_repetitions},
    {"managed_30k", host_blocks<HostMemory::managed, 30'000>, slow_repetitions},
    {"mapped_3k", host_blocks<HostMemory::mapped, 3'000>, slow_repetitions},
    {"mapped_30k", host_blocks<HostMemory::mapped, 30'000>, slow_repetitions},
    {"maps_3k", live_maps<3'000>},
    {"maps_30k", live_maps<30'000>},
    {"ranges_8k", scattered_ranges<8'000>},
    {"ranges_80k", scattered_ranges<80'000>},
    {"events_10k", live_events<10'000>},
    {"events_100k", live_events<100'000>},
    {"findings_6k", distinct_findings<6'000>, slow_repetitions},
    {"findings_60k", distinct_findings<60'000>, slow_repetitions},
    {"beside_copy", beside_large_copy, slow_repetitions},
    {"beside_module", beside_large_module, slow_repetitions},
};

}  // namespace

std::span<const IsolatedWorkload> growth_workloads() { return all_growth_workloads; }

}  // namespace gpumock::bench
