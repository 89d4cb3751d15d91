// NVIDIA's runtime in programs and libraries that were built for a GPU.
#include "unittests/mock_cuda/runtime/program_fixtures.hpp"
#include "unittests/mock_cuda/runtime/support.hpp"

namespace gpumock::cudart_tests::redirect {

using testing::Not;

constexpr const char* right_values = "61 122 cudaSuccess\n";
const std::string run = R"(gpumock run --strict --kernels "$STAND_INS" -- )";

TEST_F(CudartNvccProgram, IsRedirectedHoweverItIsStarted) {
  output_of(R"(cp "$BUILT/saxpy_nvidia_static" app && strip --strip-debug app)");
  for (const char* command :
       {"sh -c './app; true'", "/lib64/ld-linux-x86-64.so.2 ./app", "gpumock run ./app"}) {
    EXPECT_EQ(output_of(run + command), right_values) << command;
  }
  EXPECT_EQ(output_of(R"sh(eval "$(gpumock env --kernels "$STAND_INS")" && ./app)sh"),
            right_values);
}

// The library has main().
TEST_F(CudartNvccProgram, ALibraryIsRedirectedBeforeItRegistersItsKernels) {
  output_of(R"(cc -o app "$BUILT/libsaxpy.so" && cp "$BUILT/libsaxpy.so" other.so)");
  EXPECT_EQ(output_of(run + "./app"), right_values);
  EXPECT_EQ(output_of(run + R"("$BUILT/cudart_opener" "$BUILT/libsaxpy.so" main ./other.so main)"),
            std::string(right_values) + right_values);
}

TEST_F(CudartNvccProgram, NvidiasSharedRuntimeIsRedirectedWhereNoSearchPathHelps) {
  output_of(R"sh(mkdir wheel && ln -s "$NVIDIA_CUDART" wheel
      c++ -shared "$BUILT/saxpy.o" "$NVIDIA_CUDART" -Wl,--disable-new-dtags,-rpath,"$PWD/wheel" -o libuser.so)sh");
  EXPECT_EQ(output_of(run + R"("$BUILT/cudart_opener" ./libuser.so main)"), right_values);
}

TEST_F(CudartNvccProgram, AFindingNamesTheCallersLine) {
  write("app.c", "int cudaFree(void*);\nint main(void) {\n  return !cudaFree((void*)64);\n}\n");
  output_of(
      R"sh(cc -g -c app.c && c++ app.o -L"$(dirname "$NVIDIA_CUDART")" -lcudart_static -o app)sh");
  EXPECT_THAT(expect_status(86, "gpumock run -- ./app").err, HasSubstr("called at  main  app.c:3"));
}

TEST_F(CudartNvccProgram, IsRedirectedBesideASanitizerOrTheProfiler) {
  for (const std::string flag : {"-fsanitize=address", "-fsanitize=thread", "-pg -no-pie"}) {
    output_of("c++ " + flag +
              R"sh( "$BUILT/saxpy.o" -L"$(dirname "$NVIDIA_CUDART")" -lcudart_static -o app)sh");
    EXPECT_EQ(output_of(run + "env ASAN_OPTIONS=detect_leaks=1 "
                              "TSAN_OPTIONS=intercept_tls_get_addr=0 setarch -R ./app"),
              right_values)
        << flag;
  }
}

TEST_F(CudartNvccProgram, TheHarnessRedirectsWhatIsOpenedLater) {
  EXPECT_EQ(output_of(R"(GPUMOCK_KERNELS="$STAND_INS" "$BUILT/cudart_opener" \
                         "$CONTROL" gpumock_select_drivers "$BUILT/libsaxpy.so" main)"),
            right_values);
}

TEST_F(CudartNvccProgram, ATestBinaryRestartsItselfToBeRedirected) {
  write("test.c", R"(int gpumock_select_drivers_or_restart(char**);
      __attribute__((constructor)) static void choose(int argc, char** argv) {
        gpumock_select_drivers_or_restart(argv);
      })");
  output_of(
      R"sh(cc test.c "$BUILT/libsaxpy.so" "$CONTROL" -Wl,-rpath,"$(dirname "$CONTROL")" -o test)sh");
  EXPECT_EQ(output_of(R"(GPUMOCK_KERNELS="$STAND_INS" ./test)"), right_values);
}

TEST_F(CudartNvccProgram, AStrippedProgramIsNamedAtOnce) {
  for (const std::string how : {"--strip-all", "--discard-all"}) {
    const auto outcome = expect_status(
        1, "strip " + how + R"( -o app "$BUILT/saxpy_nvidia_static" && gpumock run -- ./app)");
    EXPECT_THAT(outcome.err,
                testing::StartsWith(
                    "gpumock: ./app has NVIDIA's CUDA runtime linked in, without the symbols"));
    EXPECT_THAT(outcome.err, HasSubstr("-cudart shared"));
  }
}

TEST_F(CudartNvccProgram, AStrippedLibraryIsNamedWithAdviceThatSuitsItsOrigin) {
  const auto message_for = [&](const std::string& folder) {
    expect_status(1, "mkdir -p " + folder + " && strip -o " + folder +
                         R"(/lib.so "$BUILT/libsaxpy.so"
        gpumock run --json report.json -- "$BUILT/cudart_opener" ./)" +
                         folder + "/lib.so main");
    EXPECT_THAT(report().each("rule"), ElementsAre("unsupported-call"));
    const std::string message = report()["/findings/0/message"];
    EXPECT_THAT(message,
                HasSubstr(folder + "/lib.so has NVIDIA's CUDA runtime linked in, without"));
    return message;
  };
  EXPECT_THAT(message_for("build/lib"), HasSubstr("-cudart shared"));
  output_of("mkdir -p env/conda-meta");
  for (const char* folder : {"venv/site-packages/package", "env/lib/package"}) {
    EXPECT_THAT(message_for(folder),
                testing::AllOf(HasSubstr("came with a package"), Not(HasSubstr("link with"))));
  }
}

TEST_F(CudartNvccProgram, ARuntimeThatEscapedThePreloadedLibraryIsNamed) {
  const auto outcome =
      expect_status(1, R"(gpumock run -- env -u LD_PRELOAD "$BUILT/saxpy_nvidia_static")");
  EXPECT_THAT(outcome.err,
              HasSubstr("saxpy_nvidia_static has NVIDIA's CUDA runtime, which was not redirected"));
  EXPECT_THAT(outcome.err, HasSubstr("LD_PRELOAD"));
}

TEST_F(CudartNvccProgram, DoctorKnowsThatItWillBeRedirected) {
  EXPECT_THAT(sh(R"(gpumock doctor "$BUILT/saxpy_nvidia_static")").out,
              testing::ContainsRegex(
                  "ok +it has NVIDIA's CUDA runtime linked in, which gpumock redirects"));
}

// These need no toolkit: a few names make a file pass for NVIDIA's runtime.
class CudartLookalike : public CudartProgram {
 protected:
  CudartLookalike() {
    write("runtime.c", R"(#include <dlfcn.h>
        #include <stdio.h>
        static void* MARK(void) { return dlopen("libcuda.so.1", RTLD_LAZY); }
        int VERSION_MARK(void) { return !MARK(); }
        int cudaRuntimeGetVersion(int* version) { *version = 1; return 0; }
        int cudaOfTheProgram(void) { return puts("own") < 0; }
        int main(void) {
          int version;
          cudaRuntimeGetVersion(&version);
          printf("%d ", version);
          return cudaOfTheProgram();
        })");
  }

  const std::string build_ =
      "cc runtime.c -fPIC -DMARK=libcudart_static_1 -DVERSION_MARK=cudaMemGetDefaultMemPool -ldl "
      "-o app ";
};

TEST_F(CudartLookalike, OnlyThePublicFunctionsOfARuntimeAreRedirected) {
  EXPECT_EQ(output_of(build_ + "&& gpumock run ./app"), "13000 own\n");
  EXPECT_EQ(output_of("gpumock run -- env GPUMOCK_DRIVER=real ./app"), "1 own\n");
  EXPECT_EQ(output_of("cc runtime.c -DMARK=shim -DVERSION_MARK=cudaMemGetDefaultMemPool -ldl -o "
                      "app && gpumock run ./app"),
            "1 own\n");
}

TEST_F(CudartLookalike, ARuntimeGoesToTheFakeOfItsVersionIfThereIsOne) {
  const std::string build = "cc runtime.c -DMARK=__cudart1 -ldl -o app -DVERSION_MARK=";
  EXPECT_EQ(output_of(build + "cudaGetDeviceProperties_v2 && gpumock run ./app"), "12090 own\n");
  write("texts.c",
        R"(const char a[] = "cuGetExportTable", b[] = "insufficient for CUDA runtime version";)");
  const auto outcome = expect_status(0, build + "cudaThreadExit texts.c && gpumock run ./app");
  EXPECT_EQ(outcome.out, "1 own\n");
  EXPECT_THAT(outcome.err, HasSubstr("./app has a CUDA runtime from before CUDA 12"));
}

TEST_F(CudartLookalike, DamagedSectionHeadersHarmNoProgram) {
  // The dynamic linker reads neither their offset, at 40, nor their number, at 60.
  for (const std::string offset : {"40", "42", "46", "60"}) {
    EXPECT_EQ(
        output_of(build_ + R"(-shared && printf '\377\377' | dd of=app conv=notrunc bs=1 seek=)" +
                  offset + R"( && gpumock run "$BUILT/cudart_opener" ./app main)"),
        "1 own\n");
  }
}

TEST_F(CudartProgram, AProgramWithoutCudaGetsOneSmallLibraryAndNoOther) {
  const std::string libraries =
      R"(cat /proc/self/maps | sed -n 's|.*/\(lib.*\.so.*\)|\1|p' | sort -u)";
  EXPECT_EQ(output_of(libraries + " >plain; gpumock run -- " + libraries + " | comm -13 plain -"),
            "libgpumock_preload.so\n");
}

}  // namespace gpumock::cudart_tests::redirect
