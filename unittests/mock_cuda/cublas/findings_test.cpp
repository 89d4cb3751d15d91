// Mistakes with cuBLAS, each beside its legal twin.
#include <dlfcn.h>

#include <gpumock/pool.h>

#include "unittests/mock_cuda/cublas/support.hpp"

namespace gpumock::cublas_tests::mistakes {

class CublasFinding : public FakeTest {};

#define EXPECT_WHEN_IT_RUNS(matcher, ...) \
  EXPECT_FINDING(matcher, ok(__VA_ARGS__); ok(cudaDeviceSynchronize()))

TEST_F(CublasFinding, AnOperandBeyondItsAllocationIsNotTouched) {
  IN_OWN_PROCESS();
  World w;
  float *a = w.ones(9), *small = w.ones(8), *c = w.ones(9);
  EXPECT_WHEN_IT_RUNS(
      IsFinding("out-of-bounds",
                HasSubstr("cublasSgemm takes B to be 3 x 3 of CUDA_R_32F, which is bytes 0 to 35")),
      w.multiply(3, a, small, c));
  EXPECT_WHEN_IT_RUNS(IsFinding("out-of-bounds", HasSubstr("takes C")), w.multiply(3, a, a, small));
  EXPECT_EQ(download(small, 8), std::vector<float>(8, 1));
  EXPECT_WHEN_IT_RUNS(
      IsFinding("out-of-bounds",
                HasSubstr("member 1 of C to be 1 x 1 of CUDA_R_32F, which is bytes -4 to -1")),
      cublasSgemmStridedBatched(w.h, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, a, 1, 0, a, 1, 0,
                                &zero, c, 1, -1, 2));
  EXPECT_WHEN_IT_RUNS("out-of-bounds", cublasSscal_64(w.h, INT64_MAX, &one, a, INT64_MAX));
  EXPECT_WHEN_IT_RUNS("out-of-bounds", cublasSaxpy_64(w.h, 3, &one, a, INT64_MIN, c, 1));
  // The last column needs no padding.
  ok(cublasSgemv(w.h, CUBLAS_OP_N, 2, 3, &one, small, 3, a, 1, &zero, c, 1));
}

TEST_F(CublasFinding, PointersMustBeWhereTheirModeSays) {
  IN_OWN_PROCESS();
  World w;
  float on_host = 2;
  float *x = w.ones(1), *pinned = nullptr;
  EXPECT_WHEN_IT_RUNS(IsFinding("out-of-bounds", HasSubstr("needs x in memory that the device")),
                      cublasSscal(w.h, 1, &one, &on_host, 1));
  EXPECT_FINDING(IsFinding("invalid-call", HasSubstr("alpha is in device memory")),
                 EXPECT_EQ(cublasSscal(w.h, 1, x, x, 1), CUBLAS_STATUS_INVALID_VALUE));
  ok(cublasSetPointerMode(w.h, CUBLAS_POINTER_MODE_DEVICE));
  EXPECT_WHEN_IT_RUNS(IsFinding("out-of-bounds", HasSubstr("needs alpha in memory")),
                      cublasSscal(w.h, 1, &on_host, x, 1));
  ok(cudaMallocHost(reinterpret_cast<void**>(&pinned), sizeof *pinned));
  *pinned = 5;
  ok(cublasSscal(w.h, 1, pinned, x, 1));
  EXPECT_THAT(download(x, 1), ElementsAre(5));
  ok(cudaFreeHost(pinned));
}

TEST_F(CublasFinding, AMisalignedOperandFailsTheContext) {
  IN_OWN_PROCESS();
  cublasHandle_t h = nullptr;
  char* bytes = nullptr;
  ok(cublasCreate(&h));
  ok(cudaMalloc(reinterpret_cast<void**>(&bytes), 8));
  ok(cublasSscal(h, 1, &one, reinterpret_cast<float*>(bytes + 2), 1));
  EXPECT_NE(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_THAT(take_findings(), ElementsAre(IsFinding("kernel-fault", HasSubstr("misaligned"))));
  ok(cublasDestroy(h));
  ok(cudaDeviceReset());
}

TEST_F(CublasFinding, FreedMemoryIsNamedAlsoInABatchOrAsAWorkspace) {
  IN_OWN_PROCESS();
  World w;
  float *x = w.ones(1), *freed = nullptr;
  ok(cudaMalloc(reinterpret_cast<void**>(&freed), 1024));
  float** array = w.upload(std::vector{freed, x});
  ok(cublasSetWorkspace(w.h, freed, 1024));
  ok(w.multiply(1, x, x, x));
  ok(cudaFree(freed));
  EXPECT_WHEN_IT_RUNS(IsFinding("use-after-release", HasSubstr("the workspace points into")),
                      w.multiply(1, x, x, x));
  // This resets the workspace.
  ok(cublasSetStream(w.h, w.s));
  EXPECT_WHEN_IT_RUNS(IsFinding("use-after-release", HasSubstr("B points into")),
                      w.multiply(1, x, freed, x));
  EXPECT_WHEN_IT_RUNS(IsFinding("use-after-release", HasSubstr("finds A in")),
                      cublasSgemmBatched(w.h, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, array, 1,
                                         array + 1, 1, &zero, array + 1, 1, 1));
  ok(cublasSetWorkspace(w.h, x, 1024));
  EXPECT_WHEN_IT_RUNS(IsFinding("out-of-bounds", HasSubstr("the workspace")),
                      w.multiply(1, x, x, x));
}

TEST_F(CublasFinding, AnotherDeviceNeedsItsOwnHandleAndPeerAccess) {
  IN_OWN_PROCESS();
  World w;
  float* near = w.ones(1);
  ok(cudaSetDevice(1));
  {
    World second;
    EXPECT_WHEN_IT_RUNS(IsFinding("wrong-context", HasSubstr("no peer access")),
                        second.multiply(1, near, near, near));
    ok(cudaDeviceEnablePeerAccess(0, 0));
    ok(second.multiply(1, near, near, near));
    ok(cublasSetStream(w.h, second.s));
    EXPECT_FINDING(IsFinding("wrong-context", HasSubstr("is of device 0, but")),
                   EXPECT_EQ(w.multiply(1, near, near, near), CUBLAS_STATUS_EXECUTION_FAILED));
  }
  ok(cudaSetDevice(0));
}

TEST_F(CublasFinding, HandlesAndDescriptorsAreInTheLedger) {
  IN_OWN_PROCESS();
  cublasHandle_t h = nullptr;
  cublasLtMatrixLayout_t layout = nullptr;
  cublasLtMatmulPreference_t preference = nullptr;
  cublasLtMatrixLayoutOpaque_t never_initialised{};
  size_t size = 0;
  const auto ask = [&](void* descriptor) {
    return cublasLtMatrixLayoutGetAttribute(static_cast<cublasLtMatrixLayout_t>(descriptor),
                                            CUBLASLT_MATRIX_LAYOUT_LD, nullptr, 0, &size);
  };
  ok(cublasCreate(&h));
  ok(cublasLtMatrixLayoutCreate(&layout, CUDA_R_32F, 1, 1, 1));
  ok(cublasLtMatmulPreferenceCreate(&preference));
  EXPECT_THAT(take_leaks(), testing::UnorderedElementsAre(
                                IsFinding("leak", HasSubstr("cublasHandle_t")),
                                IsFinding("leak", HasSubstr("cublasLtMatrixLayout_t")),
                                IsFinding("leak", HasSubstr("cublasLtMatmulPreference_t"))));
  ok(ask(layout));
  EXPECT_FINDING("invalid-handle", ask(preference));
  EXPECT_FINDING("invalid-handle", ask(&never_initialised));
  ok(cublasLtMatmulPreferenceDestroy(preference));
  ok(cublasLtMatrixLayoutDestroy(layout));
  ok(cublasDestroy(h));
  EXPECT_FINDING("use-after-release", ask(layout));
  EXPECT_FINDING("double-release", cublasLtMatrixLayoutDestroy(layout));
  EXPECT_FINDING("use-after-release",
                 EXPECT_EQ(cublasSetStream(h, nullptr), CUBLAS_STATUS_NOT_INITIALIZED));
  EXPECT_FINDING("double-release", cublasDestroy(h));
}

TEST_F(CublasFinding, ABadArgumentIsNamedWithItsLimit) {
  IN_OWN_PROCESS();
  World w;
  float* x = w.ones(16);
  EXPECT_FINDING(
      IsFinding("invalid-call", HasSubstr("the leading dimension of A is 2, but must be at least 3 "
                                          "(CUBLAS_STATUS_INVALID_VALUE)")),
      cublasSgemm(w.h, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 3, &one, x, 2, x, 3, &zero, x, 2));
  // The real one says nothing of this.
  EXPECT_FINDING(IsFinding("invalid-call", HasSubstr("m is -1")),
                 ok(cublasSgemv(w.h, CUBLAS_OP_N, -1, 2, &one, x, 2, x, 1, &zero, x, 1)));
}

TEST_F(CublasFinding, WhatIsNotModelledSaysSo) {
  IN_OWN_PROCESS();
  World w;
  EXPECT_FINDING("unsupported-call",
                 EXPECT_EQ(cublasSgetrfBatched(w.h, 1, nullptr, 1, nullptr, nullptr, 0),
                           CUBLAS_STATUS_NOT_SUPPORTED));
  const auto legacy = reinterpret_cast<cublasStatus_t (*)()>(dlsym(RTLD_DEFAULT, "cublasInit"));
  EXPECT_FINDING(IsFinding("unsupported-call", HasSubstr("legacy API")), legacy());
}

TEST_F(CublasFinding, FaultsAndSpiesGoByTheNamesInTheSource) {
  IN_OWN_PROCESS();
  World w;
  float* x = w.ones(1);
  fail("cublasSgemm@1=CUBLAS_STATUS_INTERNAL_ERROR");
  EXPECT_EQ(w.multiply(1, x, x, x), CUBLAS_STATUS_INTERNAL_ERROR);
  GPUMOCK_SPY(scale, cublasSscal);
  EXPECT_CALL(scale, Call).WillOnce(testing::Return(CUBLAS_STATUS_ARCH_MISMATCH));
  EXPECT_EQ(cublasSscal(w.h, 1, &one, x, 1), CUBLAS_STATUS_ARCH_MISMATCH);
}

TEST_F(CublasFinding, AnOperandIsHeldToItsPoolsBlock) {
  IN_OWN_PROCESS();
  World w;
  float* block = w.ones(16) + 4;
  gpumock_pool_hand_out(&w, block, 4 * sizeof(float));
  EXPECT_WHEN_IT_RUNS(IsFinding("out-of-bounds", HasSubstr("bytes 0 to 19 of pool block")),
                      cublasSscal(w.h, 5, &one, block, 1));
  ok(cublasSscal(w.h, 4, &one, block, 1));
  gpumock_pool_take_back(&w, block);
  EXPECT_WHEN_IT_RUNS(IsFinding("use-after-release", HasSubstr("taken back")),
                      cublasSscal(w.h, 4, &one, block, 1));
  gpumock_pool_destroy(&w);
}

}  // namespace gpumock::cublas_tests::mistakes
