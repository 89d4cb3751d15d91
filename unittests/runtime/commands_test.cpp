// Copies, fills and launches, with stand-ins on the fake and real kernels elsewhere.
#include <array>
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

class RuntimeCommands : public QueueTest {
 protected:
  using Values = std::array<int, 4>;

  Values download(const rt::buffer& source) const {
    Values result{};
    queue.copy(source, result).wait();
    return result;
  }

  const Values input{1, 2, 3, 4};
  rt::buffer buffer{context, sizeof input};
};

TEST_F(RuntimeCommands, DataGoesThroughTwoBuffersAndBack) {
  const rt::buffer second(context, sizeof input);
  queue.copy(input, buffer);
  queue.copy(buffer, second);
  EXPECT_EQ(download(second), input);
}

TEST_F(RuntimeCommands, SlicesLimitCopiesAndFills) {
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

TEST_F(RuntimeCommands, APatternMayBeAnyValue) {
  queue.fill(buffer, std::array{6, 7});
  EXPECT_THAT(download(buffer), ElementsAre(6, 7, 6, 7));
}

TEST_F(RuntimeCommands, EachLaunchHasItsOwnArguments) {
  const rt::kernel scale = build_kernels(context).get_kernel("scale");
  queue.copy(input, buffer);
  queue.launch(scale, 4, {buffer, 10});
  const std::vector<rt::kernel_arg> kept{buffer, -1};
  queue.launch(scale, 2, kept);
  EXPECT_THAT(download(buffer), ElementsAre(-10, -20, 30, 40));
}

TEST_F(RuntimeCommands, ALaunchTakesWorkGroupsAndLocalMemory) {
  queue.fill(buffer, 0);
  queue.launch(build_kernels(context).get_kernel("group_sizes"), {rt::range(8, 6), rt::range(4, 3)},
               {buffer, rt::local_memory{2 * sizeof(int)}});
  EXPECT_THAT(download(buffer), ElementsAre(4, 3, 0, 0));
}

TEST_F(RuntimeCommands, EventsOrderAnOutOfOrderQueue) {
  const rt::queue unordered(device, {.in_order = false});
  const rt::kernel scale = build_kernels(context).get_kernel("scale");
  const rt::event low = unordered.fill(buffer.slice(0, 8), 1);
  const rt::event high = unordered.fill(buffer.slice(8, 8), 2);
  const rt::event scaled = unordered.launch(scale, 4, {buffer, 3}, {low, high});
  Values result{};
  unordered.copy(buffer, result, scaled).wait();
  EXPECT_THAT(result, ElementsAre(3, 3, 6, 6));
}

TEST_F(RuntimeCommands, AnEventOrdersAnotherQueueWithoutAFlush) {
  const rt::queue producer(device);
  Values result{};
  queue.copy(buffer, result, producer.copy(input, buffer)).wait();
  EXPECT_EQ(result, input);
}

TEST_F(RuntimeCommands, ACommandOutlivesItsQueueAndItsBuffers) {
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

TEST_F(RuntimeCommands, ACommandWaitsForItsDependencyAndPollingEndsIt) {
  Gate gate(context);
  const rt::event filled = queue.fill(buffer, 8, gate.event());
  EXPECT_FALSE(filled.is_complete());
  gate.open();
  while (!filled.is_complete()) std::this_thread::yield();
  EXPECT_THAT(download(buffer), Each(8));
}

TEST_F(RuntimeCommands, WorkOfSizeZeroOnlyWaits) {
  queue.copy(input, buffer).wait();
  const rt::kernel scale = build_kernels(context).get_kernel("scale");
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

TEST_F(RuntimeCommands, ADefaultEventIsAlreadyComplete) {
  const rt::event none;
  EXPECT_TRUE(none.is_complete());
  none.wait();
  queue.fill(buffer, 2, {none, queue.fill(buffer, 1), none});
  EXPECT_THAT(download(buffer), Each(2));
}

TEST_F(RuntimeCommands, BuildOptionsReachTheCompiler) {
  const rt::program program(context, rt::code_format::opencl_c,
                            "kernel void NAME(global int* out) { *out = 1; }", "-DNAME=chosen");
  EXPECT_EQ(program.get_kernel("chosen").name(), "chosen");
}

TEST_F(RuntimeCommands, ASuggestedLocalRangeFitsTheLaunch) {
  const rt::kernel sizes = build_kernels(context).get_kernel("group_sizes");
  const std::vector<rt::kernel_arg> arguments{buffer, rt::local_memory{2 * sizeof(int)}};
  const rt::range global(64, 6);
  const std::optional<rt::range> local = queue.suggest_local_range(sizes, global, arguments);
  ASSERT_EQ(local.has_value(), device.has_extension("cl_khr_suggested_local_work_size"));
  if (!local) return;

  queue.fill(buffer, 0);
  queue.launch(sizes, {global, local}, arguments);
  const Values used = download(buffer);
  EXPECT_EQ(rt::range(used[0], used[1]), local);
}

}  // namespace runtime_tests::commands
