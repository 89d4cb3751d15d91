// Whole programs, linked in each way that users link them.
#include <dlfcn.h>

#include "unittests/mock_cuda/runtime/program_fixtures.hpp"
#include "unittests/mock_cuda/runtime/support.hpp"

namespace gpumock::cudart_tests::programs {

TEST_F(CudartProgram, AFreeAfterTheExitHandlerIsAWarningAndNoLeak) {
  const std::string run = R"(gpumock run --json report.json -- "$BUILT/cudart_global_buffer" )";
  EXPECT_EQ(output_of(run), "cudaErrorCudartUnloading\n");
  EXPECT_THAT(report().each("rule"), ElementsAre("after-shutdown"));
  EXPECT_THAT(report().each("function"), ElementsAre("cudaFree"));
  EXPECT_EQ(output_of(run + "repaired"), "cudaSuccess\n");
  EXPECT_THAT(report().each("rule"), IsEmpty());
}

TEST_F(CudartProgram, ProbingIsNoFinding) {
  EXPECT_EQ(output_of(R"(gpumock run --json report.json -- "$BUILT/cudart_prober")"),
            "1 0 1 0 801 801\n");
  EXPECT_THAT(report().each("rule"), IsEmpty());
}

TEST_F(CudartProgram, RunKnowsTheRuntimesFunctionsAndCodes) {
  expect_status(cudaErrorMemoryAllocation,
                R"(gpumock run --fail cudaMalloc -- "$BUILT/cudart_global_buffer")");
}

TEST_F(CudartProgram, ABadLibraryOfKernelsIsNamed) {
  write("text.so", "no library");
  EXPECT_THAT(expect_status(2, "gpumock run --kernels missing.so -- true").err,
              HasSubstr("--kernels: cannot find missing.so"));
  EXPECT_THAT(expect_status(2, R"(GPUMOCK_KERNELS=text.so "$BUILT/cudart_global_buffer")").err,
              HasSubstr("cannot load a library of kernels"));
}

TEST_F(CudartProgram, EverySymbolOfNvidiasLibraryIsExported) {
  if (std::string(NVIDIA_CUDART).empty()) GTEST_SKIP() << "needs NVIDIA's libcudart.so.13";
  const auto symbols_of = [&](const std::string& library) {
    return output_of("nm -D --defined-only " + library + " | sed -n 's/.* T //p' | sort");
  };
  const std::string real = symbols_of(R"("$NVIDIA_CUDART")");
  EXPECT_THAT(real, HasSubstr("cudaMalloc@@libcudart.so.13\n"));
  EXPECT_EQ(symbols_of(R"("$FAKES/libcudart.so.13")"), real);
}

// The test below reads what this one prints.
TEST(CudartProbe, NamesTheLoadedLibrary) {
  Dl_info found{};
  ASSERT_NE(dladdr(dlsym(RTLD_DEFAULT, "cudaMalloc"), &found), 0);
  std::printf("cudaMalloc is in %s\n", found.dli_fname);
}

TEST_F(CudartProgram, ATestBinarySwapsInTheRuntimeThatIsAskedFor) {
  if (std::string(NVIDIA_CUDART).empty()) GTEST_SKIP() << "needs NVIDIA's libcudart.so.13";
  output_of(R"(mkdir lib64 && ln -s "$NVIDIA_CUDART" lib64)");
  const std::string run = R"("$UNITTESTS" --gtest_filter='CudartProbe.*')";
  EXPECT_THAT(output_of(R"(LD_LIBRARY_PATH="$PWD/lib64" )" + run),
              HasSubstr("/gpumock/libcudart.so.13\n"));
  EXPECT_THAT(output_of(R"(GPUMOCK_DRIVER=real CUDA_HOME="$PWD" )" + run),
              testing::Not(HasSubstr("/gpumock/libcudart.so.13\n")));
}

TEST_F(CudartNvccProgram, RunsWithStandInsHoweverItFindsTheRuntime) {
  for (const char* program :
       {"saxpy_nvidia_static", "saxpy_shared", "saxpy_rpath", "saxpy_fake_static"}) {
    const auto outcome = expect_status(
        0, std::string(R"(gpumock run --strict --kernels "$STAND_INS" -- "$BUILT"/)") + program);
    EXPECT_EQ(outcome.out, "61 122 cudaSuccess\n") << program;
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("To fix"))) << program;
  }
}

TEST_F(CudartNvccProgram, WithoutStandInsComputesUnlessDeviceCodeIsSkipped) {
  EXPECT_EQ(output_of(R"(gpumock run --strict -- "$BUILT/saxpy_shared")"), "61 122 cudaSuccess\n");
  EXPECT_THAT(expect_status(0, R"(gpumock run --device-code skip -- "$BUILT/saxpy_shared")").err,
              HasSubstr("2 kernel launches had no stand-in and did not run"));
}

TEST_F(CudartProgram, AStandInOfALibraryThatMatchesNoKernelIsAWarningAtExit) {
  const std::string run = R"(gpumock run --json report.json --kernels "$STAND_INS" -- )";
  output_of(run + "scenario compute 1");
  EXPECT_THAT(report().each("severity"), ElementsAre("warning"));
  EXPECT_THAT(report().each("message"), ElementsAre(HasSubstr("a stand-in matches no kernel")));
  // A process that has no kernels may be a helper of the one that the library is for.
  output_of(run + "scenario start");
  EXPECT_THAT(report().each("rule"), IsEmpty());
}

TEST_F(CudartNvccProgram, TheStaticLibraryAndTheVariableNeedNoCommand) {
  EXPECT_EQ(output_of(R"(GPUMOCK_DEVICE_CODE=skip "$BUILT/saxpy_fake_static")"),
            "1 2 cudaSuccess\n");
  EXPECT_EQ(output_of(R"(GPUMOCK_KERNELS="$STAND_INS" "$BUILT/saxpy_fake_static")"),
            "61 122 cudaSuccess\n");
}

}  // namespace gpumock::cudart_tests::programs
