// Copies, fills and launches, with stand-ins on the fake and real kernels elsewhere.
#include <array>
#include <numeric>
#include <span>
#include <thread>
#include <vector>

#include "support.hpp"

namespace runtime_tests::commands {

using testing::Each;
using testing::ElementsAre;

static_assert(rt::host_memory<std::vector<int>&> && rt::host_memory<std::span<const int>>);
static_assert(!rt::host_memory<std::vector<int>> && !rt::host_memory<std::vector<std::string>&>);
static_assert(!std::is_constructible_v<rt::kernel_arg, int*>);

class RuntimeCommands : public BackendTest {};
INSTANTIATE_FOR_ALL_BACKENDS(RuntimeCommands);

class RuntimeOpenClCommands : public DeviceTest {
 protected:
  RuntimeOpenClCommands() : DeviceTest(opencl) {}
};

TEST_P(RuntimeCommands, DataGoesThroughTwoBuffersAndBack) {
  const rt::buffer second(context, sizeof input);
  queue.copy(input, buffer);
  queue.copy(buffer, second);
  EXPECT_EQ(download(second), input);
}

TEST_P(RuntimeCommands, SlicesLimitCopiesAndFills) {
  queue.fill(buffer, 0);
  queue.copy(std::span(input).last(1), buffer.slice(4, 8));
  queue.fill(buffer.slice(8, 4), 9);
  queue.copy(buffer.slice(4, 4), buffer.slice(12, 4));
  EXPECT_THAT(download(buffer), ElementsAre(0, 4, 9, 4));

  std::vector<int> part(3, -1);
  queue.copy(buffer.slice(4, 8), part);
  queue.wait();
  EXPECT_THAT(part, ElementsAre(4, 9, -1));
}

TEST_P(RuntimeCommands, APatternMayBeAnyValue) {
  queue.fill(buffer, std::array{6, 7});
  EXPECT_THAT(download(buffer), ElementsAre(6, 7, 6, 7));
}

TEST_P(RuntimeCommands, EachLaunchHasItsOwnArguments) {
  const rt::kernel scale = kernel("scale");
  queue.copy(input, buffer);
  queue.launch(scale, 4, {buffer, 10});
  const std::vector<rt::kernel_arg> kept{buffer, -1};
  queue.launch(scale, 2, kept);
  EXPECT_THAT(download(buffer), ElementsAre(-10, -20, 30, 40));
}

TEST_P(RuntimeCommands, ALaunchTakesWorkGroupsAndLocalMemory) {
  queue.fill(buffer, 0);
  queue.launch(kernel("group_sizes"), {rt::range(8, 6), rt::range(4, 3)},
               {buffer, rt::local_memory{2 * sizeof(int)}});
  EXPECT_THAT(download(buffer), ElementsAre(4, 3, 0, 0));
}

TEST_P(RuntimeCommands, EventsOrderAnOutOfOrderQueue) {
  const rt::queue unordered(device, {.in_order = false});
  const rt::kernel scale = kernel("scale");
  const rt::event low = unordered.fill(buffer.slice(0, 8), 1);
  const rt::event high = unordered.fill(buffer.slice(8, 8), 2);
  const rt::event scaled = unordered.launch(scale, 4, {buffer, 3}, {low, high});
  Values result{};
  unordered.copy(buffer, result, scaled).wait();
  EXPECT_THAT(result, ElementsAre(3, 3, 6, 6));
}

TEST_P(RuntimeCommands, AnEventOrdersAnotherQueueWithoutAFlush) {
  const rt::queue producer(device);
  Values result{};
  queue.copy(buffer, result, producer.copy(input, buffer)).wait();
  EXPECT_EQ(result, input);
}

TEST_P(RuntimeCommands, ACommandOutlivesItsQueueAndItsBuffers) {
  rt::event copied;
  {
    const rt::queue producer(device);
    const rt::buffer staging(context, sizeof input);
    producer.copy(input, staging);
    copied = producer.copy(staging, buffer);
  }
  Values result{};
  queue.copy(buffer, result, copied).wait();
  EXPECT_EQ(result, input);
}

TEST_F(RuntimeOpenClCommands, ACommandWaitsForItsDependencyAndPollingEndsIt) {
  Gate gate(context);
  const rt::event filled = queue.fill(buffer, 8, gate.event());
  EXPECT_FALSE(filled.is_complete());
  gate.open();
  while (!filled.is_complete()) std::this_thread::yield();
  EXPECT_THAT(download(buffer), Each(8));
}

TEST_F(RuntimeOpenClCommands, WorkOfSizeZeroOnlyWaits) {
  queue.copy(input, buffer).wait();
  const rt::kernel scale = kernel("scale");
  const rt::queue unordered(device, {.in_order = false});
  const rt::buffer_slice nothing = buffer.slice(sizeof input, 0);
  Gate gate(context);
  const std::vector<rt::event> events{
      unordered.copy(std::span<int>(), buffer, gate.event()),
      unordered.copy(nothing, std::span<int>(), gate.event()),
      unordered.copy(nothing, buffer, gate.event()),
      unordered.fill(nothing, 0, gate.event()),
      unordered.launch(scale, 0, {buffer, 0}, gate.event()),
  };
  for (const rt::event& event : events) EXPECT_FALSE(event.is_complete());
  gate.open();
  rt::event::wait(events);
  EXPECT_EQ(download(buffer), input);
}

TEST_P(RuntimeCommands, ADefaultEventIsAlreadyComplete) {
  const rt::event none;
  EXPECT_TRUE(none.is_complete());
  none.wait();
  queue.fill(buffer, 2, {none, queue.fill(buffer, 1), none});
  EXPECT_THAT(download(buffer), Each(2));
}

TEST_F(RuntimeOpenClCommands, BuildOptionsReachTheCompiler) {
  const rt::program program(context, rt::code_format::opencl_c,
                            "kernel void NAME(global int* out) { *out = 1; }", "-DNAME=chosen");
  EXPECT_EQ(program.get_kernel("chosen").name(), "chosen");
}

TEST_P(RuntimeCommands, ASuggestedLocalRangeFitsTheLaunch) {
  const rt::kernel sizes = kernel("group_sizes");
  const std::vector<rt::kernel_arg> arguments{buffer, rt::local_memory{2 * sizeof(int)}};
  const rt::range global(64, 6);
  const std::optional<rt::range> local = queue.suggest_local_range(sizes, global, arguments);
  ASSERT_EQ(local.has_value(),
            which != opencl || device.has_extension("cl_khr_suggested_local_work_size"));
  if (!local) return;

  queue.fill(buffer, 0);
  queue.launch(sizes, {global, local}, arguments);
  const Values used = download(buffer);
  EXPECT_EQ(rt::range(used[0], used[1]), local);
}

TEST_P(RuntimeCommands, EveryPatternWidthFillsItsSliceAndNoMore) {
  std::array<std::uint8_t, 128> bytes{};
  std::iota(bytes.begin(), bytes.end(), 1);
  const auto check = [&]<std::size_t Width>(std::array<std::uint8_t, Width> pattern) {
    std::copy_n(bytes.begin(), Width, pattern.begin());
    std::vector<std::uint8_t> expected(9 * Width);
    for (std::size_t at = Width; at < 8 * Width; ++at) expected[at] = pattern[at % Width];
    const rt::buffer wide(context, expected.size());
    queue.fill(wide, std::array<std::uint8_t, Width>{});
    queue.fill(wide.slice(Width, 7 * Width), pattern);
    std::vector<std::uint8_t> result(expected.size(), 0xff);
    queue.copy(wide, result).wait();
    EXPECT_EQ(result, expected) << "with " << Width << " bytes";
  };
  check(std::array<std::uint8_t, 1>{});
  check(std::array<std::uint8_t, 2>{});
  check(std::array<std::uint8_t, 8>{});
  check(std::array<std::uint8_t, 128>{});
}

TEST_P(RuntimeCommands, ALaunchWithNoLocalRangeCoversExactlyItsItems) {
  const rt::kernel scale = kernel("scale");
  for (const std::size_t count : {1, 509, 1000, 4096}) {
    std::vector<int> values(count + 1);
    const rt::buffer large(context, values.size() * sizeof(int));
    queue.fill(large, 1);
    queue.launch(scale, count, {large, 3});
    queue.copy(large, values).wait();
    EXPECT_EQ(std::count(values.begin(), values.end() - 1, 3), count);
    EXPECT_EQ(values.back(), 1);
  }
}

TEST_P(RuntimeCommands, AnEventThatIsUsedLateStillOrdersItsCommand) {
  const rt::queue producer(device);
  const rt::buffer other(context, sizeof input);
  const rt::event uploaded = producer.copy(input, buffer);
  for (int round = 0; round < 3; ++round) producer.fill(other, round);
  Values result{};
  queue.copy(buffer, result, uploaded).wait();
  EXPECT_EQ(result, input);
  EXPECT_TRUE(uploaded.is_complete());
  producer.wait();
}

TEST_P(RuntimeCommands, PollingEndsACommand) {
  Values result{};
  const rt::event read = queue.copy(buffer, result, queue.fill(buffer, 8));
  while (!read.is_complete()) std::this_thread::yield();
  EXPECT_THAT(result, Each(8));
}

TEST_P(RuntimeCommands, WorkOfSizeZeroPassesItsDependenciesOn) {
  const rt::queue producer(device);
  const rt::queue relay(device);
  Values result{};
  queue.copy(buffer, result, relay.fill(buffer.slice(0, 0), 0, producer.copy(input, buffer)))
      .wait();
  EXPECT_EQ(result, input);
}

TEST_P(RuntimeCommands, ManyCommandsWithoutAWait) {
  const rt::kernel scale = kernel("scale");
  queue.copy(input, buffer);
  for (int round = 0; round < 301; ++round) queue.launch(scale, 4, {buffer, -1});
  EXPECT_THAT(download(buffer), ElementsAre(-1, -2, -3, -4));
}

TEST_P(RuntimeCommands, ThreadsShareQueuesEventsAndAKernel) {
  const rt::kernel scale = kernel("scale");
  const std::array queues{queue, rt::queue(device)};
  const auto work = [&](int thread) {
    const rt::buffer own(context, sizeof(int));
    for (int round = 0; round < 20; ++round) {
      std::array<int, 1> value{};
      const rt::event filled = queues.at(thread % 2).fill(own, round);
      const rt::event scaled = queues.at(1 - thread % 2).launch(scale, 1, {own, thread}, filled);
      queue.copy(own, value, scaled).wait();
      EXPECT_EQ(value[0], round * thread);
    }
  };
  const std::array threads{std::jthread(work, 2), std::jthread(work, 3), std::jthread(work, 4)};
}

TEST_P(RuntimeCommands, EachDeviceRunsItsOwnCommands) {
  const std::vector<rt::device> devices = device.get_platform().get_devices();
  std::vector<std::pair<rt::queue, rt::buffer>> all;
  for (const rt::device& each : devices) {
    const rt::queue own(each);
    all.emplace_back(own, rt::buffer(own.get_context(), sizeof input));
    own.copy(input, all.back().second);
  }
  int factor = 1;
  for (const auto& [own, memory] : all) {
    Values result{};
    own.launch(build_kernels(own.get_context()).get_kernel("scale"), 4, {memory, ++factor});
    own.copy(memory, result).wait();
    EXPECT_EQ(result[3], 4 * factor);
    EXPECT_EQ(own.get_context() == context, own.get_device() == device);
  }
}

TEST_P(RuntimeCommands, ADeviceDescribesItself) {
  EXPECT_EQ(device.get_backend(), which);
  EXPECT_THAT(rt::platform::get_platforms(), testing::Contains(device.get_platform()));
  EXPECT_NE(device.name(), "");
  EXPECT_NE(device.get_platform().version(), "");
  EXPECT_GT(device.compute_units(), 0U);
  EXPECT_GT(device.memory_size(), 1U << 20);
  EXPECT_GE(device.max_work_group_size(), 64U);
  EXPECT_EQ(kernel("scale").name(), "scale");
}

TEST_P(RuntimeCommands, EveryOtherFormatRunsOrIsRefused) {
  const auto format = which == cuda ? rt::code_format::cubin : rt::code_format::spirv;
  const auto foreign = which == hip ? rt::code_format::ptx : rt::code_format::hip_code_object;
  EXPECT_RT_ERROR(feature_not_supported, "no code of this format",
                  rt::program(context, foreign, "x"));
  if (which != cuda && which != opencl) return;

  std::optional<rt::program> program;
  if (const auto error = error_of([&] { program = build_kernels(context, format); })) {
    // The cubin is for one generation of GPUs, and SPIR-V is optional.
    ASSERT_FALSE(is_fake(which)) << error->what();
    ASSERT_EQ(error->code(), which == cuda ? rt::errc::build : rt::errc::feature_not_supported);
    GTEST_SKIP() << error->what();
  }
  queue.copy(input, buffer);
  queue.launch(program->get_kernel("scale"), 4, {buffer, 2});
  EXPECT_THAT(download(buffer), ElementsAre(2, 4, 6, 8));
}

}  // namespace runtime_tests::commands
