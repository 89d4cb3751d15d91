// Kernels that run, from the bitcode of the engine's own LLVM and from that of a newer one.
#include <cmath>

#include "unittests/mock_hip/support.hpp"

namespace gpumock::hip_tests {

using Ints = std::vector<int>;
using testing::HasSubstr;

class HipKernels : public FakeTest, public testing::WithParamInterface<const char*> {
 protected:
  static constexpr size_t room = 256;

  void SetUp() override {
    FakeTest::SetUp();
    if (*GetParam() == '\0') GTEST_SKIP() << "needs clang-15 and clang-19";
    ok(hipModuleLoadData(&module_, bundle_of(bytes_of_file(GetParam())).data()));
    ok(hipMalloc(&out_, room * sizeof(int)));
    ok(hipMemset(out_, 0, room * sizeof(int)));
  }

  void TearDown() override {
    ok(hipFree(out_));
    if (module_) ok(hipModuleUnload(module_));
    FakeTest::TearDown();
  }

  hipFunction_t kernel(const char* name) const {
    hipFunction_t function = nullptr;
    ok(hipModuleGetFunction(&function, module_, name));
    return function;
  }

  void launch(const char* name, dim3 grid, dim3 block, std::vector<void*> arguments = {},
              unsigned shared_bytes = 0) {
    if (arguments.empty()) arguments = {&out_};
    ok(hipModuleLaunchKernel(kernel(name), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                             shared_bytes, nullptr, arguments.data(), nullptr));
  }

  Ints results(size_t count) const {
    Ints values(count);
    ok(hipMemcpy(values.data(), out_, count * sizeof(int), hipMemcpyDeviceToHost));
    return values;
  }

  int* variable(const char* name) const {
    void* address = nullptr;
    ok(hipModuleGetGlobal(&address, nullptr, module_, name));
    return static_cast<int*>(address);
  }

  // The one finding, which must be of that rule.
  static Finding finding_of(const std::string& rule) {
    const auto findings = take_findings();
    EXPECT_EQ(findings.size(), 1U);
    EXPECT_EQ(findings.at(0).rule, rule);
    return findings.at(0);
  }

  // "portable.hip:12", for the line that has this text.
  static std::string line_with(const char* text) {
    const std::string source = bytes_of_file(HIP_PORTABLE_SOURCE);
    return "portable.hip:" +
           std::to_string(1 + std::ranges::count(source.substr(0, source.find(text)), '\n'));
  }

  hipModule_t module_ = nullptr;
  int* out_ = nullptr;
};

INSTANTIATE_TEST_SUITE_P(Llvm15, HipKernels, testing::Values(HIP_BITCODE_15));
INSTANTIATE_TEST_SUITE_P(Llvm19, HipKernels, testing::Values(HIP_BITCODE_19));

TEST_P(HipKernels, ThreadsKnowTheirPlaces) {
  launch("places", {2, 2}, {2, 1});
  EXPECT_EQ(results(8), (Ints{0, 1, 100, 101, 1000, 1001, 1100, 1101}));
}

TEST_P(HipKernels, StructsArePassedByValue) {
  struct {
    char tag;
    int* values;
    double factor;
  } span{1, out_, 100};
  char first = 2;
  short last = 4;
  launch("by_value", 1, 1, {&first, &span, &last});
  EXPECT_EQ(results(1), Ints{307});
}

TEST_P(HipKernels, ABarrierDoesNotWaitForThreadsThatHaveEnded) {
  launch("reverse", 1, 128, {}, 100 * sizeof(int));
  const Ints values = results(100);
  for (int i = 0; i < 100; ++i) EXPECT_EQ(values[i], 1099 - i);
  launch("count_in_block", 1, 130);
  EXPECT_EQ(results(3), (Ints{65, 0, 1}));
}

TEST_P(HipKernels, WavesHave64Lanes) {
  launch("waves", 1, 128);
  EXPECT_EQ(results(10), (Ints{2016, 16, 32, 3, 3, 6112, 16, 32, 1, 67}));
}

TEST_P(HipKernels, LanesPassValuesThroughVolatileSharedMemory) {
  launch("in_step", 1, 64);
  EXPECT_EQ(results(1), Ints{64});
}

TEST_P(HipKernels, AtomicsAndFencesAreNoRace) {
  launch("atomics", 3, 41);
  EXPECT_EQ(results(5), (Ints{246, 122, 3, 7, std::bit_cast<int>(61.5F)}));
  ok(hipMemset(out_, 0, 2 * sizeof(int)));
  launch("last_block_sums", 10, 1);
  EXPECT_EQ(results(1), Ints{55});
}

TEST_P(HipKernels, ACooperativeGridMeets) {
  void* arguments[] = {&out_};
  ok(call_newer("hipModuleLaunchCooperativeKernel", kernel("whole_grid"), 4, 1, 1, 16, 1, 1, 0,
                hipStream_t{}, arguments));
  const Ints values = results(64);
  for (int i = 0; i < 64; ++i) EXPECT_EQ(values[i], 63 - i);
}

TEST_P(HipKernels, MathematicsIsThatOfTheHost) {
  float x = 3;
  launch("mathematics", 1, 1, {&out_, &x});
  EXPECT_THAT(
      read(out_, 12),
      testing::Pointwise(testing::FloatEq(),
                         Floats{std::sin(x), std::exp(x), std::pow(x, 2.5F), 1 / std::sqrt(x), 0.75,
                                2, std::erf(x), 1, 1 / x, std::cbrt(x), std::sin(x), std::cos(x)}));
}

TEST_P(HipKernels, TheHostAndKernelsShareVariables) {
  const int weight = 300;
  ok(hipMemcpy(variable("weights") + 2, &weight, sizeof weight, hipMemcpyHostToDevice));
  launch("variables", 1, 1);
  launch("variables", 1, 1);
  EXPECT_EQ(results(1), Ints{306});
  EXPECT_EQ(std::bit_cast<int>(read(variable("counter"))[0]), 7);
  EXPECT_EQ(*variable("managed_total"), 28);
}

TEST_P(HipKernels, VirtualCallsRecursionTheHeapAndTheClockWork) {
  launch("calls", 1, 2);
  EXPECT_EQ(results(2), (Ints{55, 455}));
  launch("heap", 1, 1);
  EXPECT_EQ(results(1), Ints{42});
  launch("delay", 1, 1);
  EXPECT_EQ(results(1), Ints{1});
}

TEST_P(HipKernels, PrintfWritesAndCounts) {
  testing::internal::CaptureStdout();
  launch("speak", 1, 1);
  const Ints count = results(1);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "lane -3 1.50 x\n");
  EXPECT_EQ(count, Ints{15});
}

TEST_P(HipKernels, AFailedAssertionFailsTheDevice) {
  launch("accumulate", 1, 1);
  launch("insist", 1, 1);
  ok(hipDeviceSynchronize());
  launch("accumulate", 1, 1);
  launch("insist", 1, 1);
  EXPECT_EQ(hipDeviceSynchronize(), hipErrorLaunchFailure);
  EXPECT_THAT(finding_of("kernel-fault").message, HasSubstr("out[0] == 1"));
  ok(hipDeviceReset());
  out_ = nullptr;
}

TEST_P(HipKernels, AnOverrunIsNamedWithItsLine) {
  launch("overrun", 4, 64);
  ok(hipDeviceSynchronize());
  launch("overrun", 1, room + 1);
  hipDeviceSynchronize();
  const Finding finding = finding_of("out-of-bounds");
  EXPECT_THAT(finding.message, HasSubstr("thread 256 in block 0"));
  EXPECT_THAT(finding.report, HasSubstr(line_with("the overrun")));
}

TEST_P(HipKernels, AMissingBarrierIsARace) {
  launch("unordered", 1, 128);
  hipDeviceSynchronize();
  EXPECT_THAT(finding_of("kernel-race").report, HasSubstr(line_with("the race")));
}

TEST_P(HipKernels, AResultFromUnwrittenBytesIsNamed) {
  ok(hipFree(out_));
  ok(hipMalloc(&out_, sizeof(int)));
  launch("accumulate", 1, 1);
  int value = 0;
  hipMemcpy(&value, out_, sizeof value, hipMemcpyDeviceToHost);
  finding_of("uninitialized-read");
}

TEST_P(HipKernels, OnlyTheKernelThatHasAssemblyIsNotRun) {
  launch("assembly", 1, 1);
  hipDeviceSynchronize();
  EXPECT_THAT(finding_of("kernel-not-run").message, HasSubstr("inline assembly"));
}

}  // namespace gpumock::hip_tests
