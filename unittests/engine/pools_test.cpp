// The marks of <gpumock/pool.h>, on OpenCL's pointers and buffers.
#include <gpumock/objects.hpp>
#include <gpumock/pool.h>

#include "unittests/engine/support.hpp"
#include "unittests/support/bug_kinds.hpp"

namespace engine_tests {
namespace {

using gpumock::tests::check_bug_kind;
using gpumock::tests::check_legal;

// It is put together by hand, so that each test chooses where its blocks lie.
struct HandPool {
  explicit HandPool(cl_int* memory) : chunk(memory) {}
  HandPool(const HandPool&) = delete;
  HandPool& operator=(const HandPool&) = delete;
  ~HandPool() { gpumock_pool_destroy(this); }

  cl_int* get(std::size_t at, std::size_t ints) {
    gpumock_pool_hand_out(this, chunk + at, ints * sizeof(cl_int));
    return chunk + at;
  }
  void put(const void* block) { gpumock_pool_take_back(this, block); }
  void reset() { gpumock_pool_take_back_all(this); }

  cl_int* chunk;
};

class PoolMarks : public KernelTest {
 protected:
  // The rounds of a test check for leaks, and what `gpu` makes lasts until the test ends.
  template <typename Handle>
  static Handle lasting(Handle handle) {
    gpumock::allow_leak(handle);
    return handle;
  }
  cl_int* chunk() { return lasting(gpu.shared_ints(256)); }
  void fill(cl_int* memory, std::size_t ints, cl_int value = 1) {
    check(EXTENSION_FUNCTION(gpu, clEnqueueMemFillINTEL)(gpu.queue, memory, &value, sizeof value,
                                                         ints * sizeof value, 0, nullptr, nullptr));
  }
  void copy(cl_int* to, const cl_int* from, std::size_t ints) {
    check(EXTENSION_FUNCTION(gpu, clEnqueueMemcpyINTEL)(
        gpu.queue, CL_FALSE, to, from, ints * sizeof(cl_int), 0, nullptr, nullptr));
  }
  template <typename... Arguments>
  void launch(cl_kernel code, std::size_t items, const Arguments&... arguments) {
    Gpu::bind(code, arguments...);
    lasting(gpu.enqueue(gpu.queue, code, {{items}}));
  }
  void finish() { check(clFinish(gpu.queue)); }

  const std::string setter_source =
      "kernel void k(global int* out, int shift) {\n"
      "  out[(int)get_global_id(0) + shift] = 7;  // here\n}";
  cl_kernel setter = gpu.kernel(setter_source);
};

TEST_F(PoolMarks, CommandsThatRunIntoTheNextBlock) {
  for (int command = 0; command < 4; ++command) {
    check_bug_kind({"out-of-bounds"}, [&](bool buggy) {
      HandPool pool(chunk());
      cl_int* block = pool.get(0, 16);
      pool.get(16, 16);
      cl_int* other = pool.get(64, 32);
      const std::size_t ints = buggy ? 17 : 16;
      if (command == 0) fill(block, ints);
      if (command == 1) copy(block, other, ints);
      if (command == 2) copy(other, block, ints);
      if (command == 3) launch(setter, ints, block, 0);
      finish();
      pool.reset();
    });
  }
}

TEST_F(PoolMarks, ABlockMayBeTakenBackOnceItsCommandsAreEnqueued) {
  for (const bool by_kernel : {false, true}) {
    check_bug_kind({"use-after-release"}, [&](bool buggy) {
      HandPool pool(chunk());
      cl_int* block = pool.get(8, 16);
      if (buggy) pool.put(block);
      by_kernel ? launch(setter, 16, block, 0) : fill(block, 16, 7);
      if (!buggy) pool.put(block);
      fill(pool.get(8, 2), 2);
      finish();
      EXPECT_EQ(block[1], 1);
      EXPECT_TRUE(buggy || block[2] == 7);
      pool.reset();
    });
  }
}

TEST_F(PoolMarks, AReportIsOfTheBlockAndHasItsStacks) {
  HandPool pool(chunk());
  pool.get(0, 8);
  cl_int* block = pool.get(8, 16);
  const std::string handed_out = "pools_test.cpp:" + std::to_string(__LINE__ - 1) + "\n";
  gpu.run(setter, {{17}}, block, 0);
  EXPECT_EQ(block[16], 0);
  auto found = take_findings();
  ASSERT_THAT(found, ElementsAre(IsKernelFinding("out-of-bounds", setter_source,
                                                 "writes 4 bytes at offset 64 of pool block")));
  EXPECT_THAT(found[0].report,
              AllOf(HasSubstr("(64 bytes), its argument \"out\""), HasSubstr(handed_out)));
  pool.put(block);
  const std::string taken_back = "pools_test.cpp:" + std::to_string(__LINE__ - 1) + "\n";
  fill(block + 1, 1);
  finish();
  found = take_findings();
  ASSERT_THAT(found,
              ElementsAre(IsFinding("use-after-release", HasSubstr("which was taken back"))));
  EXPECT_THAT(found[0].report,
              AllOf(HasSubstr("taken back at"), HasSubstr(taken_back), HasSubstr(handed_out)));
  pool.reset();
}

TEST_F(PoolMarks, APointerPastTheEndBelongsToTheBlockBeforeIt) {
  for (int next = 0; next < 3; ++next) {
    check_bug_kind({"out-of-bounds"}, [&](bool buggy) {
      HandPool pool(chunk());
      cl_int* block = pool.get(8, 16);
      if (next > 0) pool.get(24, 4);
      if (next > 1) pool.put(block + 16);
      launch(setter, 16, block + 16, buggy ? -17 : -16);
      finish();
      pool.reset();
    });
  }
}

TEST_F(PoolMarks, AStaleArgumentIsNoMistakeUntilItIsUsed) {
  cl_kernel code = gpu.kernel("kernel void k(global int* p, int uses) { if (uses) *p = 1; }");
  check_bug_kind({"use-after-release"}, [&](bool buggy) {
    HandPool pool(chunk());
    pool.get(0, 8);
    cl_int* block = pool.get(8, 8);
    pool.put(block);
    launch(code, 1, block, cl_int{buggy});
    finish();
    pool.reset();
  });
}

TEST_F(PoolMarks, APointerThatAKernelLoads) {
  cl_kernel code = gpu.kernel(
      "kernel void k(global int* table) { (*(global int* global*)table)[get_global_id(0)] = 1; }");
  for (const bool is_stale : {false, true}) {
    check_bug_kind({is_stale ? "use-after-release" : "out-of-bounds"}, [&](bool buggy) {
      HandPool pool(chunk());
      // What is left of an earlier block is only padding.
      pool.put(pool.get(0, 64));
      cl_int *block = pool.get(0, 10), *table = chunk();
      *reinterpret_cast<cl_int**>(table) = block;
      if (buggy && is_stale) pool.put(block);
      launch(code, buggy && !is_stale ? 11 : 10, table);
      pool.reset();
      finish();
    });
  }
}

TEST_F(PoolMarks, TheHostPassesANewerBlockToAKernelThatIsHeldBack) {
  cl_kernel code =
      gpu.kernel("kernel void k(global int* table) { **(global int* global*)table = 1; }");
  check_legal([&] {
    HandPool pool(chunk());
    pool.put(pool.get(0, 8));
    cl_int* table = chunk();
    cl_event gate = lasting(gpu.keep(clCreateUserEvent(gpu.context, nullptr), clReleaseEvent));
    check(clEnqueueBarrierWithWaitList(gpu.queue, 1, &gate, nullptr));
    launch(code, 1, table);
    *reinterpret_cast<cl_int**>(table) = pool.get(0, 4);
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    finish();
    EXPECT_EQ(pool.chunk[0], 1);
    pool.reset();
  });
}

TEST_F(PoolMarks, ABlockIsUnwrittenAgainOnceTheCommandsOfItsLastUserHaveRun) {
  cl_kernel triple =
      gpu.kernel("kernel void k(global int* to, global int* from) { *to = *from * 3; }");
  for (const bool is_promised : {false, true}) {
    check_bug_kind({"uninitialized-read"}, [&](bool buggy) {
      HandPool pool(static_cast<cl_int*>(EXTENSION_FUNCTION(gpu, clDeviceMemAllocINTEL)(
          gpu.context, gpu.device, nullptr, 1024, 0, nullptr)));
      cl_int *first = pool.get(0, 1), *sums = pool.get(16, 2);
      fill(first, 1, 5);
      launch(triple, 1, sums, first);
      pool.put(first);
      (is_promised && !buggy ? gpumock_pool_hand_out_filled : gpumock_pool_hand_out)(&pool, first,
                                                                                     4);
      if (!is_promised && !buggy) fill(first, 1, 5);
      launch(triple, 1, sums + 1, first);
      Ints found(2);
      copy(found.data(), sums, 1);
      finish();
      EXPECT_THAT(take_findings(), IsEmpty());
      copy(found.data(), sums, 2);
      finish();
      EXPECT_THAT(found, Each(15));
      pool.reset();
      EXTENSION_FUNCTION(gpu, clMemBlockingFreeINTEL)(gpu.context, pool.chunk);
    });
  }
}

TEST_F(PoolMarks, OnlyThePoolItselfMayWorkOnAWholeChunk) {
  for (const std::size_t first_block : {0, 8}) {
    check_bug_kind({"out-of-bounds"}, [&](bool buggy) {
      HandPool pool(chunk());
      fill(pool.chunk, 256);
      pool.get(first_block, 4);
      if (!buggy) gpumock_pool_begin_own_work();
      fill(pool.chunk, 256);
      launch(setter, 256, pool.chunk, 0);
      if (!buggy) gpumock_pool_end_own_work();
      finish();
      pool.reset();
    });
  }
}

TEST_F(PoolMarks, APoolInsideABlockOfAnother) {
  HandPool outer(chunk());
  cl_int* arena = outer.get(0, 64);
  {
    HandPool inner(arena);
    cl_int* block = inner.get(0, 8);
    fill(block, 8);
    EXPECT_FINDING(IsFinding("out-of-bounds", HasSubstr("(32 bytes)")), fill(block, 9));
    EXPECT_FINDING(IsFinding("out-of-bounds", HasSubstr("has not handed out")), fill(arena + 8, 1));
    EXPECT_FINDING(IsFinding("out-of-bounds", HasSubstr("leaves pool block")), inner.get(60, 8));
    inner.reset();
    EXPECT_FINDING("use-after-release", fill(block, 1));
  }
  fill(arena, 64);
  HandPool second(arena);
  cl_int* block = second.get(0, 64);
  outer.put(arena);
  EXPECT_FINDING("use-after-release", fill(block, 1));
  EXPECT_FINDING("use-after-release", second.get(8, 8));
  fill(outer.get(0, 4), 4);
  second.reset();
  fill(arena, 4);
  finish();
  outer.reset();
}

TEST_F(PoolMarks, ABlockThatIsNeverTakenBack) {
  cl_int* memory = chunk();
  check_bug_kind({"leak"}, [&](bool buggy) {
    HandPool pool(memory);
    cl_int* block = pool.get(0, 4);
    EXPECT_THAT(gpumock::live_objects("pool block"), testing::Not(IsEmpty()));
    if (!buggy) pool.put(block);
  });
}

TEST_F(PoolMarks, APoolOfWholeBuffers) {
  const char pool = 0;
  cl_mem buffer = gpu.zeros(32);
  const auto clear = [&](std::size_t bytes) {
    check(clEnqueueFillBuffer(gpu.queue, buffer, &pool, 1, 0, bytes, 0, nullptr, nullptr));
  };
  gpumock_pool_hand_out(&pool, buffer, 40);
  clear(40);
  gpu.run(setter, {{10}}, buffer, 0);
  EXPECT_FINDING("out-of-bounds", clear(41));
  EXPECT_FINDING(IsKernelFinding("out-of-bounds", setter_source, "offset 40 of pool block"),
                 gpu.run(setter, {{11}}, buffer, 0));
  gpumock_pool_take_back(&pool, buffer);
  EXPECT_FINDING("use-after-release", clear(1));
  EXPECT_FINDING("use-after-release", gpu.run(setter, {{1}}, buffer, 0));
  gpumock_pool_destroy(&pool);
  clear(128);
  finish();
}

TEST_F(PoolMarks, MarksThatAreWrong) {
  HandPool pool(chunk());
  HandPool other(pool.chunk);
  cl_int* block = pool.get(8, 8);
  EXPECT_FINDING(IsFinding("out-of-bounds", HasSubstr("overlaps pool block")),
                 pool.put(pool.get(12, 1)));
  EXPECT_FINDING(IsFinding("out-of-bounds", HasSubstr("overlaps pool block")),
                 pool.put(pool.get(4, 5)));
  EXPECT_FINDING(IsFinding("out-of-bounds", HasSubstr("leaves it")), pool.put(pool.get(250, 7)));
  EXPECT_FINDING("out-of-bounds", pool.put(pool.get(32, SIZE_MAX / 4)));
  EXPECT_FINDING(IsFinding("invalid-handle", HasSubstr("at offset 4 of pool block")),
                 pool.put(block + 1));
  EXPECT_FINDING(IsFinding("invalid-handle", HasSubstr("another pool's")), other.put(block));
  EXPECT_FINDING("invalid-handle", gpumock_pool_hand_out(&pool, gpu.queue, 4));
  EXPECT_FINDING("invalid-call", gpumock_pool_end_own_work());
  EXPECT_FINDING("invalid-call", gpumock_pool_send(-1, &pool, block, 4));
  fill(block, 8);
  finish();
  pool.put(block);
  EXPECT_FINDING("double-release", pool.put(block));
}

TEST_F(PoolMarks, MarksThatOnlyLookWrong) {
  HandPool pool(chunk());
  cl_int* empty = pool.get(0, 0);
  cl_int* block = pool.get(0, 4);
  pool.put(empty);
  fill(block, 4);
  finish();
  pool.put(block);
  cl_int on_host[4];
  for (const cl_int* unknown : {on_host + 0, static_cast<cl_int*>(nullptr)}) {
    gpumock_pool_hand_out(&pool, unknown, 16);
    pool.put(unknown);
  }
  HandPool ends_first(static_cast<cl_int*>(clSVMAlloc(gpu.context, 0, 64, 0)));
  block = ends_first.get(0, 4);
  clSVMFree(gpu.context, ends_first.chunk);
  ends_first.put(block);
  EXPECT_EQ(gpumock_pool_is_checked(), 1);
}

}  // namespace
}  // namespace engine_tests
