// Work-items that wait for each other, for other kernels or for the host, and rightly so.
#include <atomic>

#include "unittests/engine/support.hpp"

namespace engine_tests {
namespace {

using EngineWaits = KernelTest;

TEST_F(EngineWaits, ALockIsHandedOnWithinAGroup) {
  EXPECT_THAT(gpu.results_of(R"(kernel void k(global int* out) {
      local int lock, total;
      if (get_local_id(0) == 0) lock = total = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      while (atomic_cmpxchg(&lock, 0, 1) != 0) {}
      total += get_local_id(0);
      atomic_xchg(&lock, 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = total;
    })",
                             128, 64),
              Each(64 * 63 / 2));
}

TEST_F(EngineWaits, TheLastWorkItemMayHaveTheFirstTurn) {
  cl_mem turns = gpu.zeros(96);
  gpu.run(gpu.kernel(R"(kernel void k(global int* turns, global atomic_int* next) {
      int mine = get_global_size(0) - 1 - get_global_id(0);
      while (atomic_load(next) != mine) {}
      turns[mine] = mine ? turns[mine - 1] + 1 : 0;
      atomic_store(next, mine + 1);
    })"),
          {{96}, {32}}, turns, gpu.zeros(1));
  EXPECT_EQ(gpu.read(turns), counting(96));
}

TEST_F(EngineWaits, AScanLooksBackAcrossGroupsInEitherOrder) {
  cl_kernel kernel =
      gpu.kernel(R"(kernel void k(global int* out, global atomic_int* totals, int flips) {
      local int before;
      int group = flips ? get_num_groups(0) - 1 - get_group_id(0) : get_group_id(0);
      int sum = work_group_scan_inclusive_add(1);
      if (get_local_id(0) == get_local_size(0) - 1) {
        int earlier = 0;
        while (group > 0 && (earlier = atomic_load(&totals[group - 1])) == 0) {}
        atomic_store(&totals[group], earlier + sum);
        before = earlier;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      out[group * get_local_size(0) + get_local_id(0)] = before + sum;
    })");
  for (const int flips : {0, 1}) {
    cl_mem out = gpu.zeros(640);
    gpu.run(kernel, {{640}, {16}}, out, gpu.zeros(40), flips);
    EXPECT_EQ(gpu.read(out), counting(640, 1));
  }
}

TEST_F(EngineWaits, AllGroupsMeetAtABarrierOfTheirOwnMaking) {
  cl_mem out = gpu.zeros(64);
  gpu.run(gpu.kernel(R"(kernel void k(global int* out, volatile global int* arrivals) {
      local int seen;
      for (int round = 1; round <= 3; ++round) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (get_local_id(0) == 0) atomic_inc(arrivals + round);
        do {
          barrier(CLK_LOCAL_MEM_FENCE);
          if (get_local_id(0) == 0) seen = arrivals[round];
          barrier(CLK_LOCAL_MEM_FENCE);
        } while (seen < get_num_groups(0));
        out[get_global_id(0)] += seen;
      }
    })"),
          {{64}, {8}}, out, gpu.zeros(4));
  EXPECT_THAT(gpu.read(out), Each(3 * 8));
}

TEST_F(EngineWaits, AWaitThatGivesUpIsNoDeadlock) {
  EXPECT_THAT(gpu.results_of(R"(kernel void k(global int* out) {
      int tries = 0;
      while (atomic_or(out, 0) == 0 && tries < 5000) ++tries;
      out[0] = tries;
    })",
                             1, 1),
              ElementsAre(5000));
}

constexpr const char* waits_for_flag = R"(kernel void k(global int* flag, global int* out) {
    while (atomic_or(flag, 0) == 0) {}
    out[get_global_id(0)] = atomic_or(flag, 0);
  })";

TEST_F(EngineWaits, TheHostSetsAFlagAfterTheLaunch) {
  cl_int* flag = gpu.shared_ints(1);
  cl_mem out = gpu.zeros(8);
  cl_kernel kernel = gpu.kernel(waits_for_flag);
  Gpu::bind(kernel, flag, out);
  cl_event done = gpu.enqueue(gpu.queue, kernel, {{8}, {4}});
  std::atomic_ref(*flag).store(6);
  EXPECT_EQ(Gpu::wait_for(done), CL_COMPLETE);
  EXPECT_THAT(gpu.read(out), Each(6));
}

TEST_F(EngineWaits, AKernelOnAnotherQueueSetsTheFlag) {
  cl_mem flag = gpu.zeros(1);
  cl_mem out = gpu.zeros(8);
  cl_kernel waiter = gpu.kernel(waits_for_flag);
  cl_kernel setter = gpu.kernel("kernel void k(global int* flag) { atomic_xchg(flag, 4); }");
  Gpu::bind(waiter, flag, out);
  cl_event done = gpu.enqueue(gpu.another_queue(), waiter, {{8}, {4}});
  EXPECT_EQ(gpu.run(setter, {{1}}, flag), CL_COMPLETE);
  EXPECT_EQ(Gpu::wait_for(done), CL_COMPLETE);
  EXPECT_THAT(gpu.read(out), Each(4));
}

}  // namespace
}  // namespace engine_tests
