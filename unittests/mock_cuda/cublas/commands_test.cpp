// A routine is a command like any other.
#include <unistd.h>

#include <fstream>
#include <random>
#include <thread>

#include "unittests/mock_cuda/cublas/support.hpp"

namespace gpumock::cublas_tests::commands {

class CublasCommand : public FakeTest {};

TEST_F(CublasCommand, RunsInStreamOrderWithTheScalarsOfItsCall) {
  IN_OWN_PROCESS();
  World w;
  float *x = w.upload({1.F, 2.F}), *on_device = w.upload({0.F});
  set_option("schedule", "manual");
  float alpha = 3;
  ok(cublasSscal(w.h, 2, &alpha, x, 1));
  alpha = 100;
  ok(cublasSetPointerMode(w.h, CUBLAS_POINTER_MODE_DEVICE));
  ok(cublasSasum(w.h, 2, x, 1, on_device));
  ok(cublasSscal(w.h, 2, on_device, x, 1));
  EXPECT_EQ(run_pending(), 3U);
  EXPECT_THAT(download(x, 2), ElementsAre(27, 54));
}

TEST_F(CublasCommand, IsReplayedByAGraphOnWhatMemoryHoldsThen) {
  IN_OWN_PROCESS();
  World w;
  float *a = w.upload({1.F, 0.F, 0.F, 2.F}), *b = w.ones(4), *c = w.ones(4);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  ok(cudaStreamBeginCapture(w.s, cudaStreamCaptureModeGlobal));
  ok(w.multiply(2, a, b, c));
  ok(cublasScopy(w.h, 4, c, 1, b, 1));
  ok(cudaStreamEndCapture(w.s, &graph));
  EXPECT_THAT(download(c, 4), ElementsAre(1, 1, 1, 1));
  ok(cudaGraphInstantiate(&exec, graph, 0));
  for (int i = 0; i < 3; ++i) ok(cudaGraphLaunch(exec, w.s));
  EXPECT_THAT(download(c, 4), ElementsAre(1, 8, 1, 8));

  // Programs tell a library's node by this answer.
  cudaGraphNode_t nodes[2];
  size_t count = 2;
  cudaKernelNodeParams parameters{};
  ok(cudaGraphGetNodes(graph, nodes, &count));
  EXPECT_EQ(cudaGraphKernelNodeGetParams(nodes[0], &parameters), cudaErrorInvalidDeviceFunction);
  const std::string path = testing::TempDir() + "cublas" + std::to_string(getpid()) + ".dot";
  ok(cudaGraphDebugDotPrint(graph, path.c_str(), cudaGraphDebugDotFlagsVerbose));
  std::ifstream file(path);
  EXPECT_THAT(std::string(std::istreambuf_iterator<char>(file), {}), HasSubstr("cublasSgemm"));
  std::remove(path.c_str());
  ok(cudaGraphExecDestroy(exec));
  ok(cudaGraphDestroy(graph));
}

// Whether the routine races with a copy that reads, or else writes, that element.
bool races(const World& w, const std::function<cublasStatus_t()>& routine, float* element,
           bool is_read, float* spare) {
  ok(routine());
  ok(cudaMemcpyAsync(is_read ? spare : element, is_read ? element : spare, sizeof(float),
                     cudaMemcpyDeviceToDevice, w.other));
  ok(cudaDeviceSynchronize());
  const auto found = take_findings();
  for (const Finding& finding : found)
    EXPECT_THAT(finding, IsFinding("race", HasSubstr("cublasS")));
  return !found.empty();
}

TEST_F(CublasCommand, TouchesExactlyTheElementsThatItsArgumentsName) {
  IN_OWN_PROCESS();
  World w;
  float *a = w.ones(12), *x = w.ones(12), *y = w.ones(12), *spare = w.ones(1);
  // For each element of `memory`: written, read, or left alone.
  const auto footprint = [&](float* memory, const std::function<cublasStatus_t()>& routine) {
    std::string map;
    for (int i = 0; i < 12; ++i) {
      map += races(w, routine, memory + i, true, spare)    ? 'w'
             : races(w, routine, memory + i, false, spare) ? 'r'
                                                           : '.';
    }
    return map;
  };
  const auto lower = CUBLAS_FILL_MODE_LOWER, upper = CUBLAS_FILL_MODE_UPPER;
  const auto n = CUBLAS_OP_N;
  EXPECT_EQ(footprint(y, [&] { return cublasSaxpy(w.h, 3, &one, x, 1, y + 1, -4); }),
            ".w...w...w..");
  EXPECT_EQ(footprint(a, [&] { return cublasSgemv(w.h, n, 2, 3, &one, a, 4, x, 1, &zero, y, 1); }),
            "rr..rr..rr..");
  EXPECT_EQ(footprint(a, [&] { return cublasSgemv(w.h, n, 2, 3, &zero, a, 4, x, 1, &zero, y, 1); }),
            "............");
  EXPECT_EQ(footprint(a, [&] { return cublasSsyrk(w.h, lower, n, 3, 1, &one, x, 3, &zero, a, 4); }),
            "www..ww...w.");
  EXPECT_EQ(
      footprint(a, [&] { return cublasStrmv(w.h, upper, n, CUBLAS_DIAG_UNIT, 3, a, 4, y, 1); }),
      "....r...rr..");
  EXPECT_EQ(footprint(a, [&] { return cublasStpmv(w.h, lower, n, CUBLAS_DIAG_UNIT, 3, a, y, 1); }),
            ".rr.r.......");
  EXPECT_EQ(
      footprint(a, [&] { return cublasSgbmv(w.h, n, 3, 3, 1, 1, &one, a, 4, x, 1, &zero, y, 1); }),
      ".rr.rrr.rr..");
  EXPECT_EQ(footprint(a,
                      [&] {
                        return cublasSgemmStridedBatched(w.h, n, n, 2, 1, 1, &one, x, 2, 0, y, 1, 0,
                                                         &zero, a, 2, 5, 3);
                      }),
            "ww...ww...ww");
}

TEST_F(CublasCommand, AResultOnTheHostOrdersWhatFollows) {
  IN_OWN_PROCESS();
  World w;
  float* x = w.ones(4);
  float sum = 0;
  ok(cublasSdot(w.h, 4, x, 1, x, 1, &sum));
  ok(cudaMemsetAsync(x, 0, 4, w.other));
  EXPECT_EQ(sum, 4);
}

TEST_F(CublasCommand, FindsTheMembersOfABatchWhenItRuns) {
  IN_OWN_PROCESS();
  World w;
  float *a = w.upload({2.F}), *b = w.upload({3.F, 5.F}), *c = w.ones(2), *spare = w.ones(1);
  float** arrays = w.upload(std::vector<float*>(6));
  float* members[] = {a, a, b, b + 1, c + 1, c};
  const auto batch = [&] {
    return cublasSgemmBatched(w.h, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, arrays, 1, arrays + 2,
                              1, &zero, arrays + 4, 1, 2);
  };
  set_option("schedule", "lazy");
  ok(cudaMemcpyAsync(static_cast<void*>(arrays), static_cast<void*>(members), sizeof members,
                     cudaMemcpyHostToDevice, w.s));
  ok(batch());
  EXPECT_THAT(download(c, 2), ElementsAre(10, 6));
  EXPECT_TRUE(races(w, batch, c, true, spare));
}

TEST_F(CublasCommand, IsSkippedAsOtherDeviceCodeIs) {
  IN_OWN_PROCESS();
  World w;
  float* x = w.ones(1);
  set_option("device-code", "skip");
  ok(cublasSscal(w.h, 1, &zero, x, 1));
  EXPECT_THAT(download(x, 1), ElementsAre(1));
}

// Large enough for the BLAS's blocked kernels and their edges. Sums of small integers are exact.
TEST_F(CublasCommand, ALargerProductIsRightOnManyThreadsAtOnce) {
  IN_OWN_PROCESS();
  World w;
  constexpr int n = 67;
  constexpr size_t size = size_t{n} * n;
  std::mt19937 random(1);
  std::vector<float> a(size), b(size), expected(size);
  for (float& value : a) value = static_cast<float>(random() % 9) - 4;
  for (float& value : b) value = static_cast<float>(random() % 9) - 4;
  for (size_t i = 0; i < size; ++i) {
    for (size_t k = 0; k < n; ++k) expected[i] += a[i % n + k * n] * b[k + i / n * n];
  }
  const float *on_a = w.upload(a), *on_b = w.upload(b);
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      World own;
      float* c = own.ones(size);
      ok(own.multiply(n, on_a, on_b, c));
      EXPECT_EQ(download(c, size), expected);
    });
  }
}

TEST_F(CublasCommand, ALongBandNeedsNoSquareOfMemory) {
  IN_OWN_PROCESS();
  World w;
  constexpr size_t n = 100'000;
  float *band = w.ones(2 * n), *x = w.ones(n);
  ok(cublasStbsv(w.h, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n, 1, band, 2, x,
                 1));
  EXPECT_THAT(download(x + n - 2, 2), ElementsAre(1, 0));
}

}  // namespace gpumock::cublas_tests::commands
