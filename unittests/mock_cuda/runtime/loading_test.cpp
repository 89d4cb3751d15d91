#include "mock_cuda/runtime/abi/declarations.hpp"
#include "unittests/mock_cuda/runtime/support.hpp"
#include "unittests/support/watched_image.hpp"

namespace gpumock::cudart_tests {

using CudartLoading = FakeTest;

TEST_F(CudartLoading, ABinarysFirstUseKeepsNoOtherKernelWaiting) {
  IN_OWN_PROCESS();
  const auto use = [](const void* stub) {
    cudaFuncAttributes attributes{};
    ok(cudaFuncGetAttributes(&attributes, stub));
  };
  use(saxpy_stub());
  const WatchedImage image(
      ".version 8.0\n.target sm_80\n.address_size 64\n.entry idle() {}" + std::string(32768, ' '),
      [&] { use(saxpy_stub()); });
  const char stub = 0;
  void** binary = __cudaRegisterFatBinary(image.data());
  __cudaRegisterFunction(binary, &stub, nullptr, "idle", -1, nullptr, nullptr, nullptr, nullptr,
                         nullptr);
  use(&stub);
  __cudaUnregisterFatBinary(binary);
}

}  // namespace gpumock::cudart_tests
