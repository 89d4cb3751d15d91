// Each rule that CUDA's calls alone can decide, with its legal twin, on any driver.
#include <cuda.h>
#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include <gpumock/gtest.hpp>

#include "unittests/support/bug_kinds.hpp"

#define OK(call) EXPECT_EQ(call, CUDA_SUCCESS)

namespace gpumock::tests::cuda_rules {

class CudaRules : public Test {
 protected:
  static constexpr size_t size = 256;

  void SetUp() override {
    if (cuInit(0) != CUDA_SUCCESS) GTEST_SKIP() << "there is no CUDA device";
    if (!is_checked("cuda")) GTEST_SKIP() << "CUDA is not checked";
    OK(cuCtxCreate(&context, nullptr, 0, 0));
    for (CUstream* each : {&stream, &other}) OK(cuStreamCreate(each, CU_STREAM_NON_BLOCKING));
    OK(cuEventCreate(&event, 0));
    OK(cuMemAlloc(&memory, size));
    OK(cuMemAllocHost(reinterpret_cast<void**>(&pinned), size));
  }

  void TearDown() override {
    if (context) {
      OK(cuCtxDestroy(context));
    }
  }

  static CUresult fill(CUdeviceptr address, CUstream on) {
    return cuMemsetD8Async(address, 1, size, on);
  }

  void follow(CUstream waiter, CUstream source) const {
    OK(cuEventRecord(event, source));
    OK(cuStreamWaitEvent(waiter, event, 0));
  }

  CUcontext context = nullptr;
  CUstream stream = nullptr, other = nullptr;
  CUevent event = nullptr;
  CUdeviceptr memory = 0;
  char* pinned = nullptr;
};

TEST_F(CudaRules, Leak) {
  check_bug_kind({"leak"}, [&](bool buggy) {
    CUdeviceptr brief = 0;
    OK(cuMemAlloc(&brief, size));
    if (!buggy) {
      OK(cuMemFree(brief));
    }
  });
}

TEST_F(CudaRules, DoubleRelease) {
  check_bug_kind({"double-release"}, [&](bool buggy) {
    CUevent brief = nullptr;
    OK(cuEventCreate(&brief, 0));
    OK(cuEventDestroy(brief));
    if (buggy) {
      EXPECT_NE(cuEventDestroy(brief), CUDA_SUCCESS);
    }
  });
}

TEST_F(CudaRules, DoubleFree) {
  check_bug_kind({"double-release"}, [&](bool buggy) {
    CUdeviceptr brief = 0;
    OK(cuMemAlloc(&brief, size));
    OK(cuMemFree(brief));
    if (buggy) {
      EXPECT_EQ(cuMemFree(brief), CUDA_ERROR_INVALID_VALUE);
    }
  });
}

TEST_F(CudaRules, StaleHandle) {
  check_bug_kind({"use-after-release"}, [&](bool buggy) {
    CUstream brief = nullptr;
    OK(cuStreamCreate(&brief, 0));
    if (buggy) {
      OK(cuStreamDestroy(brief));
    }
    EXPECT_EQ(cuStreamSynchronize(brief), buggy ? CUDA_ERROR_INVALID_HANDLE : CUDA_SUCCESS);
    if (!buggy) {
      OK(cuStreamDestroy(brief));
    }
  });
}

TEST_F(CudaRules, StaleAddress) {
  check_bug_kind({"use-after-release"}, [&](bool buggy) {
    CUdeviceptr brief = 0;
    OK(cuMemAlloc(&brief, size));
    if (buggy) {
      OK(cuMemFree(brief));
    }
    EXPECT_EQ(fill(brief, stream), buggy ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS);
    if (!buggy) {
      OK(cuMemFree(brief));
    }
  });
}

TEST_F(CudaRules, InvalidHandle) {
  EXPECT_FINDING("invalid-handle", cuStreamQuery(reinterpret_cast<CUstream>(event)));
  EXPECT_FINDING("invalid-handle", cuStreamQuery(reinterpret_cast<CUstream>(0xbad0)));
  EXPECT_FINDING("invalid-handle", cuMemFree(memory + 8));
  OK(cuStreamSynchronize(stream));
}

TEST_F(CudaRules, WrongContext) {
  CUcontext foreign = nullptr;
  CUevent its_event = nullptr;
  OK(cuCtxCreate(&foreign, nullptr, 0, 0));
  OK(cuEventCreate(&its_event, 0));
  OK(cuCtxPopCurrent(nullptr));
  check_bug_kind({"wrong-context"},
                 [&](bool buggy) { cuEventRecord(buggy ? its_event : event, stream); });
  OK(cuCtxDestroy(foreign));
}

TEST_F(CudaRules, OutOfBounds) {
  check_bug_kind({"out-of-bounds"}, [&](bool buggy) {
    EXPECT_EQ(cuMemcpyHtoD(memory + (buggy ? 1 : 0), pinned, size),
              buggy ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS);
  });
}

TEST_F(CudaRules, RaceBetweenStreams) {
  check_bug_kind({"race"}, [&](bool buggy) {
    OK(fill(memory, stream));
    if (!buggy) follow(other, stream);
    OK(cuMemcpyDtoHAsync(pinned, memory, size, other));
    OK(cuCtxSynchronize());
  });
}

TEST_F(CudaRules, OnlyABlockingStreamFollowsTheLegacyStream) {
  CUstream blocking = nullptr;
  OK(cuStreamCreate(&blocking, 0));
  check_bug_kind({"race"}, [&](bool buggy) {
    OK(fill(memory, nullptr));
    OK(fill(memory, buggy ? stream : blocking));
    OK(cuCtxSynchronize());
  });
}

TEST_F(CudaRules, AHostFunctionTellsTheHost) {
  check_legal([&] {
    std::atomic<bool> is_done = false;
    OK(fill(memory, stream));
    OK(cuLaunchHostFunc(
        stream, [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &is_done));
    while (!is_done) std::this_thread::yield();
    OK(fill(memory, other));
    OK(cuCtxSynchronize());
  });
}

TEST_F(CudaRules, SourceInFlight) {
  int turns = 0;
  check_bug_kind({"host-memory-changed"}, [&](bool buggy) {
    OK(cuMemcpyHtoDAsync(memory, pinned, size, stream));
    if (!buggy) {
      OK(cuStreamSynchronize(stream));
    }
    pinned[0] = static_cast<char>(++turns);
    OK(cuStreamSynchronize(stream));
  });
}

TEST_F(CudaRules, AFreeThatNothingOrdersAfterAUse) {
  check_bug_kind({"destroyed-in-use"}, [&](bool buggy) {
    CUdeviceptr brief = 0;
    OK(cuMemAllocAsync(&brief, size, stream));
    OK(fill(brief, stream));
    // No wait to the checks, but a real device is then done with the memory.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    OK(cuMemFreeAsync(brief, buggy ? other : stream));
    OK(cuCtxSynchronize());
  });
}

TEST_F(CudaRules, CaptureViolation) {
  check_bug_kind({"capture-violation"}, [&](bool buggy) {
    CUgraph graph = nullptr;
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(fill(memory, stream));
    if (buggy) {
      EXPECT_EQ(cuStreamSynchronize(stream), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    }
    EXPECT_EQ(cuStreamEndCapture(stream, &graph),
              buggy ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS);
    if (!buggy) {
      OK(cuGraphDestroy(graph));
    }
  });
}

TEST_F(CudaRules, AGraphOutlivesItsMemoryWhoseAddressIsAnothersNow) {
  set_option("handles", "reuse");
  check_bug_kind({"use-after-release"}, [&](bool buggy) {
    CUdeviceptr first = 0, second = 0;
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    OK(cuMemAlloc(&first, size));
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(fill(first, stream));
    OK(cuStreamEndCapture(stream, &graph));
    OK(cuGraphInstantiate(&executable, graph, 0));
    OK(cuGraphDestroy(graph));
    if (buggy) {
      OK(cuMemFree(first));
    }
    OK(cuMemAlloc(&second, size));
    OK(cuGraphLaunch(executable, stream));
    OK(cuStreamSynchronize(stream));
    OK(cuGraphExecDestroy(executable));
    if (!buggy) {
      OK(cuMemFree(first));
    }
    OK(cuMemFree(second));
  });
}

TEST_F(CudaRules, AFunctionThatIsLookedUpIsCheckedToo) {
  decltype(&cuMemFree) free_memory = nullptr;
  OK(cuGetProcAddress("cuMemFree", reinterpret_cast<void**>(&free_memory), 13000, 0, nullptr));
  OK(free_memory(memory));
  EXPECT_THAT(reinterpret_cast<void*>(memory), IsReleased());
  EXPECT_EQ(call_count("cuMemFree"), 1U);
}

TEST_F(CudaRules, EachLaunchCounts) {
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  OK(cuModuleLoadData(
      &module, ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry k() { ret; }"));
  OK(cuModuleGetFunction(&kernel, module, "k"));
  for (int i = 0; i < 3; ++i)
    OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr));
  OK(cuStreamSynchronize(stream));
  EXPECT_EQ(usage().launches, 3U);
  OK(cuModuleUnload(module));
}

TEST_F(CudaRules, SpiesAndFaults) {
  GPUMOCK_SPY(wait, cuStreamSynchronize);
  EXPECT_CALL(wait, Call(stream))
      .WillOnce(testing::Return(CUDA_ERROR_UNKNOWN))
      .WillOnce(testing::DoDefault());
  EXPECT_EQ(cuStreamSynchronize(stream), CUDA_ERROR_UNKNOWN);
  OK(cuStreamSynchronize(stream));
  fail("cuMemAlloc@1");
  CUdeviceptr none = 0;
  EXPECT_EQ(cuMemAlloc(&none, size), CUDA_ERROR_OUT_OF_MEMORY);
}

}  // namespace gpumock::tests::cuda_rules
