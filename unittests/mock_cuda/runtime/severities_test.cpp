// Which refused calls are errors, and copies whose offset leaves their symbol.
#include "unittests/support/severities.hpp"

#include "mock_cuda/runtime/abi/declarations.hpp"
#include "unittests/mock_cuda/runtime/support.hpp"

namespace gpumock::cudart_tests::severities {

using tests::only_failed;
using tests::only_warned;
using tests::verdicts_on;
using tests::warned_and_failed;
using CudartSeverity = FakeTest;

cudaError_t launch(World& w, dim3 block) {
  float a = 2;
  void* arguments[] = {&a, &w.x, &w.y};
  return cudaLaunchKernel(saxpy_stub(), 1, block, arguments, 0, nullptr);
}

// What nvcc makes of <<<1, threads>>>.
void chevrons(World& w, unsigned threads) {
  __cudaPushCallConfiguration(1, threads, 0, nullptr);
  dim3 grid;
  dim3 block;
  size_t bytes = 0;
  cudaStream_t stream = nullptr;
  __cudaPopCallConfiguration(&grid, &block, &bytes, &stream);
  launch(w, block);
}

TEST_F(CudartSeverity, ARejectedLaunchIsAnErrorUnlessItsThreadReadsTheLastError) {
  IN_OWN_PROCESS();
  World w;
  const auto after_rejection = [&](const std::function<void()>& rest) {
    return verdicts_on([&] {
      chevrons(w, 2048);
      chevrons(w, 32);
      ok(cudaDeviceSynchronize());
      rest();
    });
  };
  EXPECT_EQ(after_rejection([] {}), warned_and_failed);
  EXPECT_EQ(after_rejection([] { on_thread(cudaGetLastError); }), warned_and_failed);
  EXPECT_EQ(after_rejection(cudaPeekAtLastError), only_warned);
  EXPECT_EQ(after_rejection(cudaGetLastError), only_warned);
}

TEST_F(CudartSeverity, ALaunchThatReturnsItsCodeIsAnErrorOnlyIfItsResultIsFetched) {
  IN_OWN_PROCESS();
  const auto with_output = [](bool is_written, bool is_retried) {
    return verdicts_on([&] {
      World w;
      set_option("device-code", "run");
      if (is_written) ok(cudaMemsetAsync(w.y, 0, 4));
      EXPECT_NE(launch(w, 2048), cudaSuccess);
      if (is_retried) ok(launch(w, 32));
      ok(cudaMemcpy(w.pinned, w.y, 4, cudaMemcpyDefault));
    });
  };
  EXPECT_EQ(with_output(false, false), warned_and_failed);
  EXPECT_EQ(with_output(true, false), only_warned);
  EXPECT_EQ(with_output(false, true), only_warned);
}

TEST_F(CudartSeverity, ACallFromAHostFunction) {
  IN_OWN_PROCESS();
  World w;
  const auto in_host_function = [&](cudaHostFn_t function) {
    return verdicts_on([&] {
      ok(cudaLaunchHostFunc(w.s, function, w.x));
      ok(cudaStreamSynchronize(w.s));
    });
  };
  EXPECT_EQ(in_host_function([](void* memory) { cudaFree(memory); }), only_failed);
  EXPECT_THAT(in_host_function([](void* /*memory*/) { cudaGetErrorName(cudaSuccess); }), IsEmpty());
}

using CudartSymbols = FakeTest;

TEST_F(CudartSymbols, AnOffsetMayLeadToAVariableWhoseAddressTheProgramHasAskedFor) {
  IN_OWN_PROCESS();
  static char ptx[] =
      ".version 8.0\n.target sm_90\n.address_size 64\n"
      ".visible .global .u32 a;\n.visible .global .u32 b;\n.visible .global .u32 c;\n";
  static char shadows[3];
  static char names[3][2] = {"a", "b", "c"};
  void** binary = __cudaRegisterFatBinary(ptx);
  for (int i = 0; i < 3; ++i)
    __cudaRegisterVar(binary, &shadows[i], names[i], names[i], 0, 4, 0, 0);
  char* a = nullptr;
  char* b = nullptr;
  ok(cudaGetSymbolAddress(reinterpret_cast<void**>(&a), &shadows[0]));
  ok(cudaGetSymbolAddress(reinterpret_cast<void**>(&b), &shadows[1]));
  const size_t step = reinterpret_cast<size_t>(b) - reinterpret_cast<size_t>(a);
  int value = 7;
  ok(cudaMemcpyToSymbol(&shadows[0], &value, 4, step));
  value = 0;
  ok(cudaMemcpyFromSymbol(&value, &shadows[1], 4));
  EXPECT_EQ(value, 7);
  for (const size_t offset : {size_t{4}, step + 1, 2 * step})
    EXPECT_FINDING("out-of-bounds", cudaMemcpyToSymbol(&shadows[0], &value, 4, offset));
}

}  // namespace gpumock::cudart_tests::severities
