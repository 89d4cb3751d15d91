// The marks of <gpumock/pool.h> with streams, graphs and PTX. unittests/engine has the rest.
#include <gpumock/pool.h>

#include "unittests/mock_cuda/findings/support.hpp"
#include "unittests/support/bug_kinds.hpp"

namespace gpumock::cuda_tests::pools {

using tests::check_bug_kind;
using tests::check_legal;
using CudaPoolMarks = FakeTest;

// It takes a struct, as CuPy's kernels do.
constexpr const char* set_ptx = R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry set(.param .align 8 .b8 view[16]) {
  .reg .b64 a, i;
  ld.param.u64 a, [view];
  ld.param.u64 i, [view+8];
  mad.lo.u64 a, i, 4, a;
  st.u32 [a], 7;
  ret;
})";

struct Pooled : World {
  Pooled() {
    set_option("device-code", "run");
    ok(cuModuleLoadData(&module, set_ptx));
  }
  Pooled(const Pooled&) = delete;
  Pooled& operator=(const Pooled&) = delete;
  ~Pooled() {
    ok(cuCtxSynchronize());
    gpumock_pool_take_back_all(this);
    gpumock_pool_destroy(this);
  }

  CUdeviceptr get(size_t offset, size_t size) {
    gpumock_pool_hand_out(this, reinterpret_cast<void*>(memory + offset), size);
    return memory + offset;
  }
  void put(CUdeviceptr block) { gpumock_pool_take_back(this, reinterpret_cast<void*>(block)); }
  void set(CUdeviceptr block, size_t index, bool by_kernel) const {
    CUdeviceptr view[] = {block, index};
    void* arguments[] = {view};
    ok(by_kernel ? cuLaunchKernel(function("set"), 1, 1, 1, 1, 1, 1, 0, s, arguments, nullptr)
                 : cuMemsetD32Async(block, 7, index + 1, s));
  }
};

TEST_F(CudaPoolMarks, AnOverrunIntoPadding) {
  for (const bool by_kernel : {false, true}) {
    check_bug_kind({"out-of-bounds"}, [&](bool buggy) {
      Pooled pool;
      const CUdeviceptr block = pool.get(0, 40);
      pool.set(block, buggy ? 10 : 9, by_kernel);
      pool.put(block);
      pool.get(40, 8);
    });
  }
}

TEST_F(CudaPoolMarks, AStaleUseWhoseAddressIsHandedOutBeforeItRuns) {
  check_bug_kind({"use-after-release"}, [](bool buggy) {
    Pooled pool;
    const CUdeviceptr block = pool.get(0, 40);
    if (buggy) pool.put(block);
    pool.set(block, 9, true);
    if (!buggy) pool.put(block);
    pool.set(pool.get(0, buggy ? 40 : 4), 0, true);
  });
}

TEST_F(CudaPoolMarks, ABlockIsReusedOnAnotherStream) {
  check_bug_kind({"race"}, [](bool buggy) {
    Pooled pool;
    pool.set(pool.get(0, 4), 0, true);
    pool.put(pool.memory);
    if (!buggy) follow(pool.t, pool.s);
    ok(fill(pool.get(0, 4), pool.t));
  });
}

TEST_F(CudaPoolMarks, AGraphOutlivesItsBlockWhoseAddressIsAnothersNow) {
  for (const bool by_kernel : {false, true}) {
    check_bug_kind({"use-after-release"}, [&](bool buggy) {
      Pooled pool;
      const CUdeviceptr block = pool.get(0, 40);
      CUgraph graph = capture(pool.s, [&] { pool.set(block, 9, by_kernel); });
      if (buggy) pool.put(block);
      pool.get(buggy ? 0 : 40, 40);
      launch_once(graph, pool.s);
    });
  }
}

TEST_F(CudaPoolMarks, BlocksThatComeAndGoDuringACaptureAreTheGraphs) {
  check_legal([] {
    Pooled pool;
    const auto body = [&] {
      for (const size_t words : {10, 2}) {
        const CUdeviceptr block = pool.get(0, 4 * words);
        pool.set(block, words - 1, false);
        pool.set(block, words - 1, true);
        pool.put(block);
      }
    };
    launch_once(capture(pool.s, body), pool.s);
  });
}

}  // namespace gpumock::cuda_tests::pools
