// Other threads go on while an image is loaded.
#include "unittests/mock_cuda/findings/support.hpp"
#include "unittests/support/watched_image.hpp"

namespace gpumock::cuda_tests {

class CudaLoading : public CudaTest {
 protected:
  static void small_call() {
    int count = 0;
    ok(cuDeviceGetCount(&count));
  }

  const std::string ptx = kernels_ptx + std::string(32768, ' ');
};

TEST_F(CudaLoading, AModuleKeepsNoThreadWaiting) {
  const WatchedImage image(ptx, small_call);
  CUmodule loaded = nullptr;
  ok(cuModuleLoadData(&loaded, image.data()));
  ok(cuModuleUnload(loaded));
}

TEST_F(CudaLoading, ALibraryKeepsNoThreadWaiting) {
  const WatchedImage image(ptx, small_call);
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  ok(cuLibraryLoadData(&library, image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  ok(cuLibraryGetKernel(&kernel, library, "scale"));
  ok(cuLibraryUnload(library));
}

TEST_F(CudaLoading, TheLinkerKeepsNoThreadWaiting) {
  CUlinkState state = nullptr;
  ok(cuLinkCreate(0, nullptr, nullptr, &state));
  const WatchedImage image(ptx, small_call);
  ok(cuLinkAddData(state, CU_JIT_INPUT_PTX, image.data(), image.size(), "", 0, nullptr, nullptr));
  ok(cuLinkDestroy(state));
}

TEST_F(CudaLoading, AContextThatIsDestroyedMeanwhileGetsNoModule) {
  CUcontext doomed = nullptr;
  ok(cuCtxCreate(&doomed, nullptr, 0, 0));
  const WatchedImage image(ptx, [&] {
    if (doomed) ok(cuCtxDestroy(std::exchange(doomed, nullptr)));
  });
  CUmodule loaded = nullptr;
  EXPECT_EQ(cuModuleLoadData(&loaded, image.data()), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  EXPECT_EQ(loaded, nullptr);
  CUcontext popped = nullptr;
  ok(cuCtxPopCurrent(&popped));
}

TEST_F(CudaLoading, ALinkerThatIsDestroyedMeanwhileIsReported) {
  CUlinkState state = nullptr;
  ok(cuLinkCreate(0, nullptr, nullptr, &state));
  const WatchedImage image(ptx, [doomed = state]() mutable {
    if (doomed) ok(cuLinkDestroy(std::exchange(doomed, nullptr)));
  });
  EXPECT_EQ(
      cuLinkAddData(state, CU_JIT_INPUT_PTX, image.data(), image.size(), "", 0, nullptr, nullptr),
      CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(take_findings().at(0).rule, "use-after-release");
}

}  // namespace gpumock::cuda_tests
