// Whole programs, which were built for NVIDIA's libraries.
#include "unittests/mock_cuda/cublas/support.hpp"
#include "unittests/support/shell.hpp"

namespace gpumock::cublas_tests::programs {

class CublasProgram : public process_tests::ShellTest {
 protected:
  CublasProgram() { variables_["NVIDIA"] = NVIDIA_LIBRARIES; }

  bool has_nvidias(const std::string& library) const {
    return sh("test -n \"$NVIDIA\" -a -f \"$NVIDIA\"/" + library).status == 0;
  }
  std::string symbols_of(const std::string& file) const {
    return output_of("nm -D --defined-only -j " + file);
  }

  // It opens the library that it is given.
  void build_dot_product() const {
    write("dot.c", R"(#include <dlfcn.h>
        #include <stdio.h>
        #define CALL(library, name, ...) ((int (*)())dlsym(library, #name))(__VA_ARGS__)
        int main(int argc, char** argv) {
          void *blas = dlopen(argv[1], RTLD_NOW), *cuda = dlopen("libcuda.so.1", RTLD_NOW), *handle;
          float *x, result = 0;
          int version = 0;
          CALL(blas, cublasCreate_v2, &handle);
          CALL(blas, cublasGetVersion_v2, handle, &version);
          CALL(cuda, cuMemAllocHost_v2, &x, 8L);
          x[0] = 3, x[1] = 4;
          CALL(blas, cublasSdot_v2, handle, 2, x, 1, x, 1, &result);
          printf("%d %g\n", version / 10000, result);
          return CALL(cuda, cuMemFreeHost, x) + CALL(blas, cublasDestroy_v2, handle);
        })");
    output_of("cc -std=c11 dot.c -ldl -o dot");
  }
};

TEST_F(CublasProgram, ExportsNvidiasSymbols) {
  if (!has_nvidias("libcublas.so.13")) GTEST_SKIP() << "needs NVIDIA's libcublas.so.13";
  for (const std::string name : {"libcublas.so.13", "libcublasLt.so.13"}) {
    const std::string real = symbols_of("\"$NVIDIA\"/" + name);
    if (name == "libcublas.so.13" && real.find("FixedPoint") == std::string::npos)
      GTEST_SKIP() << "needs cuBLAS 13.1";
    const char* without_those_of_12 = " | grep -vE 'GemmUtilization|for_cublas_(CCC|ZZZ)'";
    EXPECT_EQ(symbols_of("\"$FAKES\"/" + name + without_those_of_12), real);
  }
}

TEST_F(CublasProgram, ShowsNoSymbolOfTheCpusBlasOrOfOpenMp) {
  const std::string file = R"("$FAKES/libmock_cublas.so")";
  EXPECT_THAT(
      output_of("nm -D " + file + " | grep -cE ' (cblas_|bli_|[sdcz]gemm_|omp_|GOMP_)' || true"),
      "0\n");
  EXPECT_THAT(symbols_of(file), HasSubstr("cublasSgemm_v2_function"));
}

TEST_F(CublasProgram, FindsEitherVersionByItsName) {
  build_dot_product();
  EXPECT_EQ(output_of("gpumock run --strict -- ./dot libcublas.so.13"), "13 25\n");
  EXPECT_EQ(output_of("gpumock run --strict --profile h100-cuda12.8 -- ./dot libcublas.so.12"),
            "12 25\n");
}

TEST_F(CublasProgram, NvidiasLibraryIsRedirectedIfItIsOpenedByItsPath) {
  if (!has_nvidias("libcublas.so.13")) GTEST_SKIP() << "needs NVIDIA's libcublas.so.13";
  build_dot_product();
  EXPECT_EQ(output_of(R"(gpumock run --strict -- ./dot "$NVIDIA/libcublas.so.13")"), "13 25\n");
}

TEST_F(CublasProgram, AnotherLibraryIsNamedInOneFindingWhenItIsUsed) {
  write("first.c", R"(#include <dlfcn.h>
      #include <stdio.h>
      int main(int argc, char** argv) {
        long output[64];
        printf("%d\n", ((int (*)())dlsym(dlopen(argv[1], RTLD_LAZY), argv[2]))(output, -1, 0L));
      })");
  output_of("cc -std=c11 first.c -ldl -o first");
  const struct {
    std::string file, title, create, code, harmless;
  } libraries[] = {
      {"libcudnn.so.9", "cuDNN", "cudnnCreate", "1001", "cudnnGetVersion"},
      {"libcufft.so.12", "cuFFT", "cufftCreate", "5", "cufftGetVersion"},
      {"libcurand.so.10", "cuRAND", "curandCreateGenerator", "203", "curandGetVersion"},
      {"libcusolver.so.12", "cuSOLVER", "cusolverDnCreate", "1", "cusolverGetVersion"},
      {"libnccl.so.2", "NCCL", "ncclCommInitAll", "1", "ncclGetVersion"}};
  for (const auto& [file, title, create, code, harmless] : libraries) {
    if (!has_nvidias(file)) GTEST_SKIP() << "needs NVIDIA's " << file;
    const std::string run = "gpumock run --json report.json -- ./first \"$NVIDIA\"/" + file + " ";
    output_of(run + harmless);
    EXPECT_THAT(report().each("message"), IsEmpty());
    EXPECT_EQ(output_of(run + create), code + "\n");
    EXPECT_THAT(report().each("message"),
                ElementsAre(HasSubstr("uses " + title + ", which cannot run")));
    EXPECT_THAT(report().each("function"), ElementsAre(create));
  }
  // Without the preloaded library, the driver knows it by its file's name.
  sh(R"(gpumock run --json report.json -- env -u LD_PRELOAD ./first "$NVIDIA/libcufft.so.12" cufftCreate)");
  EXPECT_THAT(report().each("message"), ElementsAre(HasSubstr("uses cuFFT")));
}

}  // namespace gpumock::cublas_tests::programs
