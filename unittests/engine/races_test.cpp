// Commands race only on the bytes that their kernels really touch.
#include <sched.h>

#include "unittests/engine/support.hpp"

namespace engine_tests {
namespace {

class EngineRaces : public KernelTest, public testing::WithParamInterface<const char*> {
 protected:
  static constexpr std::size_t items = 2000;

  EngineRaces() { gpumock::set_option("schedule", GetParam()); }

  cl_event start(cl_mem shared, const std::string& statement) {
    cl_kernel kernel = gpu.kernel(
        "kernel void k(global int* v, global int* own) {"
        "int i = get_global_id(0);" +
        statement + "}");
    Gpu::bind(kernel, shared, gpu.zeros(items));
    return gpu.enqueue(gpu.another_queue(), kernel, {{items}});
  }

  Ints side_by_side(const std::string& first, const std::string& second) {
    cl_mem shared = gpu.zeros(2 * items);
    for (cl_event done : {start(shared, first), start(shared, second)}) Gpu::wait_for(done);
    return gpu.read(shared);
  }

  static void expect_race() { EXPECT_THAT(take_findings(), ElementsAre(IsFinding("race"))); }
};

TEST_P(EngineRaces, InterleavedWritersRaceOnlyIfTheyShareAByte) {
  EXPECT_EQ(side_by_side("v[2 * i] = 2 * i;", "v[2 * i + 1] = 2 * i + 1;"), counting(2 * items));
  EXPECT_THAT(take_findings(), IsEmpty());
  side_by_side("v[2 * i] = 1;", "((global char*)v)[8 * i + (i == 1500 ? 3 : 4)] = 1;");
  expect_race();
}

TEST_P(EngineRaces, ReadersRaceOnlyWithAWriter) {
  side_by_side("own[i] = v[i];", "own[i] = v[i]; if (own[i]) v[i] = 1;");
  EXPECT_THAT(take_findings(), IsEmpty());
  side_by_side("own[i] = v[i];", "v[i + 1999] = 1;");
  expect_race();
}

TEST_P(EngineRaces, AtomicsRaceOnlyWithPlainAccesses) {
  EXPECT_EQ(side_by_side("atomic_inc(v);", "atomic_add(v, 2);")[0], 3 * items);
  EXPECT_THAT(take_findings(), IsEmpty());
  side_by_side("atomic_inc(v);", "own[i] = v[0];");
  expect_race();
}

TEST_P(EngineRaces, ACopyRacesOnlyWithWhatTheKernelWrites) {
  const auto copy_beside_kernel = [&](std::size_t word) {
    cl_mem shared = gpu.zeros(2 * items);
    cl_event done = start(shared, "v[2 * i] = 1;");
    check(
        clEnqueueCopyBuffer(gpu.queue, shared, gpu.zeros(1), 4 * word, 0, 4, 0, nullptr, nullptr));
    check(clFinish(gpu.queue));
    Gpu::wait_for(done);
  };
  copy_beside_kernel(3001);
  EXPECT_THAT(take_findings(), IsEmpty());
  copy_beside_kernel(3002);
  expect_race();
}

TEST_P(EngineRaces, ALongLoopIsKnownToItsLastByte) {
  constexpr cl_int turns = 1'500'000;
  cl_kernel kernel = gpu.kernel(R"(kernel void k(global char* v, int turns) {
      for (int i = turns - 1; i >= 0; --i) v[3 * i + 1] = 1;
    })");
  const auto read_beside_kernel = [&](std::size_t offset) {
    cl_mem shared = gpu.buffer(std::vector<char>(std::size_t{3} * turns));
    Gpu::bind(kernel, shared, turns);
    cl_event done = gpu.enqueue(gpu.another_queue(), kernel, {{1}});
    char bytes[2];
    check(clEnqueueReadBuffer(gpu.queue, shared, CL_TRUE, offset, sizeof bytes, bytes, 0, nullptr,
                              nullptr));
    Gpu::wait_for(done);
  };
  read_beside_kernel(2);
  read_beside_kernel(3 * turns - 4);
  EXPECT_THAT(take_findings(), IsEmpty());
  read_beside_kernel(0);
  expect_race();
}

TEST_P(EngineRaces, AWaitOrdersTwoWriters) {
  cl_mem shared = gpu.zeros(items);
  Gpu::wait_for(start(shared, "v[i] = i;"));
  Gpu::wait_for(start(shared, "v[i] += 5;"));
  EXPECT_EQ(gpu.read(shared), counting(items, 5));
}

INSTANTIATE_TEST_SUITE_P(, EngineRaces, testing::Values("eager", "lazy", "random"),
                         [](const auto& schedule) { return std::string(schedule.param); });

using EngineCores = KernelTest;

TEST_F(EngineCores, TheirNumberChangesNoValueOfARacyLaunch) {
  cpu_set_t all;
  ASSERT_EQ(sched_getaffinity(0, sizeof all, &all), 0);
  if (CPU_COUNT(&all) < 2) GTEST_SKIP() << "there is only one core";
  const auto compute = [&] {
    constexpr std::size_t items = 1 << 19;
    cl_mem values = gpu.buffer(counting(items));
    // Only the second half races, so that the first is shared out and kept.
    gpu.run(gpu.kernel(R"(kernel void k(global uint* v) {
        size_t i = get_global_id(0);
        uint x = v[i] + (i > get_global_size(0) / 2 ? v[i - 1] : 0);
        for (int round = 0; round < 60; ++round) x = (x ^ x >> 15) * 2654435761u;
        v[i] = x;
      })"),
            {{items}}, values);
    EXPECT_THAT(take_findings(),
                ElementsAre(IsFinding("kernel-race", HasSubstr("work-item 262145 "))));
    return gpu.read(values);
  };
  const Ints with_all = compute();
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  const Ints with_one = compute();
  ASSERT_EQ(sched_setaffinity(0, sizeof all, &all), 0);
  EXPECT_TRUE(with_all == with_one);
}

// An overrun ends the work of the other cores, and what they have done must not be done twice.
TEST_F(EngineCores, ALateOverrunLeavesEachElementChangedOnce) {
  constexpr std::size_t side = 512;
  const std::string churn = R"(
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      uint x = at.x;
      for (int round = 0; round < 60; ++round) x = (x ^ x >> 15) * 2654435761u;
      if (at.y == 500 && at.x == 0) out[-1] = 0;
      out[get_global_linear_id()] = x;)";
  cl_mem out = gpu.zeros(side * side);
  cl_mem counts = gpu.zeros(side * side);
  gpu.run(gpu.kernel("kernel void k(global int* out, global int* counts) {" + churn +
                     "++counts[get_global_linear_id()]; }"),
          {{side, side}}, out, counts);
  EXPECT_TRUE(gpu.read(counts) == Ints(side * side, 1));
  EXPECT_THAT(take_findings(), ElementsAre(IsFinding("out-of-bounds")));

  cl_mem image = gpu.image(side, side, {});
  gpu.run(gpu.kernel("kernel void k(global int* out, read_write image2d_t image) {" + churn +
                     "write_imagef(image, at, read_imagef(image, at) + 1); }"),
          {{side, side}}, out, image);
  std::vector<float> colors(4 * side * side);
  const std::size_t origin[3] = {};
  const std::size_t region[] = {side, side, 1};
  check(clEnqueueReadImage(gpu.queue, image, CL_TRUE, origin, region, 0, 0, colors.data(), 0,
                           nullptr, nullptr));
  EXPECT_TRUE(colors == std::vector<float>(colors.size(), 1));
  EXPECT_THAT(take_findings(), ElementsAre(IsFinding("out-of-bounds")));
}

}  // namespace
}  // namespace engine_tests
