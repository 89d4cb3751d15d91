// What makes the compilers that a run starts keep PTX.
#include "unittests/mock_cuda/runtime/program_fixtures.hpp"
#include "unittests/mock_cuda/runtime/support.hpp"

namespace gpumock::cudart_tests::ptx_switches {

class PtxSwitches : public CudartProgram {
 protected:
  // A shell of that name shows what nvcc would find in its variable.
  std::string appended(const std::string& arguments,
                       const std::string& command = "gpumock run") const {
    return output_of("ln -sf /bin/sh nvcc; " + command +
                     R"( -- ./nvcc -c 'printf %s "$NVCC_APPEND_FLAGS"' nvcc )" + arguments);
  }
};

std::string ptx_for(const std::string& number) {
  return " -gencode=arch=compute_" + number + ",code=compute_" + number;
}

TEST_F(PtxSwitches, NvccKeepsThePtxOfTheCodeThatTheDeviceWouldRun) {
  const std::pair<const char*, const char*> cases[] = {
      {"-arch=native", "90"},
      {"--gpu-architecture all-major", "90"},
      {"-arch compute_80 -code sm_86", "80"},
      {"-gencode arch=compute_90a,code=sm_90a -gencode arch=compute_90,code=sm_90", "90a"},
      {"--generate-code=arch=compute_89,code=[sm_89] -gencode=arch=compute_75,code=compute_75 "
       "-gencode code=sm_100,arch=compute_100",
       "89"}};
  for (const auto& [arguments, number] : cases)
    EXPECT_EQ(appended(arguments), ptx_for(number)) << arguments;
}

TEST_F(PtxSwitches, NvccGetsNothingThatWouldBreakOrChangeItsCommand) {
  for (const char* arguments :
       {"--version", "a.cu", "-arch=sm_100", "-ptx -arch=sm_80", "-dlto -arch=sm_90",
        "-gencode arch=compute_90,code=lto_90", "-cubin -G -arch=sm_90"}) {
    EXPECT_EQ(appended(arguments), "") << arguments;
  }
  EXPECT_EQ(appended("--cubin -arch sm_90"), " -lineinfo");
  EXPECT_EQ(appended("-arch=native", "gpumock run --device-code skip"), "");
}

TEST_F(PtxSwitches, TheUsersFlagsAndTheProfileCount) {
  EXPECT_EQ(appended("", "NVCC_APPEND_FLAGS=-arch=sm_80 gpumock run"),
            "-arch=sm_80" + ptx_for("80"));
  write("older.json", R"({"version": 1, "extends": "default", "cuda": {"attributes": {
      "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR": 8, "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR": 6}}})");
  EXPECT_EQ(appended("-arch=native", "gpumock run --profile older.json"), ptx_for("86"));
}

TEST_F(PtxSwitches, ClangIsAskedOnlyForCuda) {
  const std::string clang =
      R"(ln -sf /bin/sh clang++; gpumock run -- ./clang++ -c 'printf %s "$CCC_OVERRIDE_OPTIONS"' clang++ )";
  EXPECT_THAT(output_of(clang + "-c a.cu"), HasSubstr("^--cuda-include-ptx=all"));
  EXPECT_EQ(output_of(clang + "-c a.cpp"), "");
}

TEST_F(PtxSwitches, CupyIsAskedUnlessTheUserHasChosen) {
  EXPECT_EQ(output_of("gpumock run printenv CUPY_COMPILE_WITH_PTX"), "1\n");
  EXPECT_EQ(output_of("CUPY_COMPILE_WITH_PTX=0 gpumock run printenv CUPY_COMPILE_WITH_PTX"), "0\n");
}

TEST_F(CudartNvccProgram, NvccTakesTheSwitches) {
  write("k.cu", "__global__ void k() {}\n");
  const std::string plan = R"(gpumock run -- "$NVCC" -dryrun k.cu )";
  for (const char* arguments : {"-c -arch=native", "-c -gencode arch=compute_90,code=sm_90"}) {
    EXPECT_THAT(expect_status(0, plan + arguments).err, HasSubstr("kind=ptx,sm=90")) << arguments;
  }
  EXPECT_THAT(expect_status(0, plan + "-cubin -arch=sm_90").err, HasSubstr("--generate-line-info"));
}

class JitCompilers : public CudartNvccProgram {
 protected:
  void SetUp() override {
    CudartNvccProgram::SetUp();
    if (IsSkipped()) return;
    variables_["TOOLKIT"] = std::filesystem::path(NVIDIA_CUDART).parent_path();
    if (sh(R"(cd "$TOOLKIT" && ls libnvrtc.so libnvJitLink.so stubs/libcuda.so)").status != 0) {
      GTEST_SKIP() << "needs the toolkit's NVRTC and nvJitLink";
    }
  }

  void build(const std::string& binding) const {
    output_of(R"(cc "$TESTS/mock_cuda/runtime/programs/jit_user.c" -o app -I"$TOOLKIT/../include" \
                 -L"$TOOLKIT" -L"$TOOLKIT/stubs" -Wl,-rpath,"$TOOLKIT" -lnvrtc -lnvJitLink -lcuda \
                 -Wl,-z,)" +
              binding);
  }
};

TEST_F(JitCompilers, MakeCubinsThatRun) {
  for (const char* binding : {"lazy", "now"}) {
    build(binding);
    for (const std::string kind : {"cubin", "ptx", "lto"}) {
      EXPECT_EQ(output_of("gpumock run ./app " + kind), "42\n") << binding << " " << kind;
    }
  }
}

TEST_F(JitCompilers, KeepNoPtxUnlessTheyAreAsked) {
  build("lazy");
  EXPECT_THAT(expect_status(86, "gpumock run env -u GPUMOCK_PTX_ARCHITECTURE ./app ptx").err,
              HasSubstr("has it only as machine code"));
}

// The driver would run the machine code, and never see the PTX.
TEST_F(JitCompilers, MayBeNewerThanTheDriver) {
  build("lazy");
  write("older.json", R"({"version": 1, "extends": "default", "cuda": {"newest_ptx": 80}})");
  EXPECT_EQ(output_of("gpumock run --profile older.json ./app lto"), "42\n");
}

}  // namespace gpumock::cudart_tests::ptx_switches
