// A report of a call that breaks a capture names exactly the modes in which it would not have.
#include "unittests/mock_cuda/findings/support.hpp"

namespace gpumock::cuda_tests::capture_modes {

using CudaCaptureModes = FakeTest;

// Empty if the call is allowed.
std::string complaint(CUstreamCaptureMode mode, bool on_other_thread, void (*call)(World&)) {
  World w;
  ok(cuStreamBeginCapture(w.s, mode));
  const auto make_call = [&] {
    ok(cuCtxSetCurrent(w.context));
    call(w);
  };
  on_other_thread ? on_thread(make_call) : make_call();
  CUgraph graph = nullptr;
  if (cuStreamEndCapture(w.s, &graph) == CUDA_SUCCESS) ok(cuGraphDestroy(graph));
  const std::vector<Finding> found = take_findings();
  return found.empty() ? "" : found[0].message;
}

TEST_F(CudaCaptureModes, AreNamedIfTheyWouldAllowTheCall) {
  void (*const calls[])(World&) = {[](World& w) { cuMemAlloc(&w.other_memory, 4); },
                                   [](World& w) { cuMemFree(w.memory); },
                                   [](World& w) { cuStreamSynchronize(w.t); },
                                   [](World& w) { cuStreamSynchronize(w.s); },
                                   [](World& w) { cuEventSynchronize(w.event); },
                                   [](World& w) { fill(w.memory, nullptr); },
                                   [](World& /*w*/) { cuStreamSynchronize(nullptr); },
                                   [](World& /*w*/) { cuCtxSynchronize(); }};
  for (const auto& call : calls) {
    for (const bool on_other_thread : {false, true}) {
      const std::string message = complaint(global, on_other_thread, call);
      ASSERT_NE(message, "");
      for (const auto& [mode, name] :
           {std::pair{CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, "thread-local"},
            std::pair{CU_STREAM_CAPTURE_MODE_RELAXED, "relaxed"}}) {
        EXPECT_EQ(message.find(name) != std::string::npos,
                  complaint(mode, on_other_thread, call).empty())
            << name << ": " << message;
      }
    }
  }
}

}  // namespace gpumock::cuda_tests::capture_modes
