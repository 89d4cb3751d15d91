// Programs that CUDA 12 built. The conformance cases have the answers of its own functions.
#include "unittests/mock_cuda/runtime/program_fixtures.hpp"
#include "unittests/mock_cuda/runtime/support.hpp"

namespace gpumock::cudart_tests::cuda_12 {

class Cudart12 : public CudartProgram {
 protected:
  Cudart12() { variables_["NVIDIA_CUDART_12"] = NVIDIA_CUDART_12; }
};

class Cudart12OfNvidia : public Cudart12 {
 protected:
  void SetUp() override {
    if (std::string(NVIDIA_CUDART_12).empty()) GTEST_SKIP() << "needs GPUMOCK_NVIDIA_CUDART_12";
    Cudart12::SetUp();
  }
};

TEST_F(Cudart12, RunsOnADriverOfItsOwnVersionOrLater) {
  const std::string program = R"( -- "$BUILT/cudart_12_user")";
  EXPECT_EQ(output_of("gpumock run --strict" + program), "12090 0\n");
  EXPECT_EQ(output_of("gpumock run --strict --profile h100-cuda12.8" + program), "12080 0\n");
  write("old.json", R"({"version": 1, "extends": "h100", "cuda": {"driver_version": 11080}})");
  EXPECT_EQ(output_of("gpumock run --profile old.json" + program), "12000 35\n");
}

TEST_F(Cudart12, HasTheSameFaultsAndFindings) {
  EXPECT_EQ(
      output_of(R"(gpumock run --fail cudaMemAdvise=cudaErrorUnknown -- "$BUILT/cudart_12_user")"),
      "12090 999\n");
  EXPECT_THAT(expect_status(86, R"(gpumock run -- "$BUILT/cudart_12_user" leak)").err,
              testing::ContainsRegex("leak: [^\n]*\n[^\n]*main +cuda_12_user.c:"));
}

TEST_F(Cudart12OfNvidia, HasTheSameSymbols) {
  const auto symbols_of = [&](const std::string& library) {
    return output_of("nm -D --defined-only " + library + " | sed -n 's/.* T //p' | sort");
  };
  const std::string real = symbols_of(R"("$NVIDIA_CUDART_12")");
  EXPECT_THAT(real, HasSubstr("cudaGetDeviceProperties_v2@@libcudart.so.12\n"));
  EXPECT_EQ(symbols_of(R"("$FAKES/libcudart.so.12")"), real);
}

TEST_F(Cudart12OfNvidia, IsRedirectedToTheFakeOfItsVersion) {
  output_of(R"sh(cc "$TESTS/mock_cuda/runtime/programs/cuda_12_user.c" "$NVIDIA_CUDART_12" -o app \
      -Wl,--disable-new-dtags,-rpath,"$(dirname "$NVIDIA_CUDART_12")")sh");
  // Behind a shell, nothing overrides its search path.
  const std::string run = "gpumock run --strict -- sh -c ";
  EXPECT_THAT(output_of("gpumock run -- sh -c 'ldd ./app'"), HasSubstr(NVIDIA_CUDART_12));
  EXPECT_EQ(output_of(run + "./app"), "12090 0\n");
}

}  // namespace gpumock::cudart_tests::cuda_12
