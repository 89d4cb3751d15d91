#include "cublas_cases/fixture.hpp"

namespace conformance::cublas_handles {

const float one = 1, zero = 0;
float* floats(CUdeviceptr pointer) { return reinterpret_cast<float*>(pointer); }

cublasStatus_t multiply(const float* alpha = &one, const float* beta = &zero) {
  return cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, alpha, floats(d2), 2, floats(d2), 2,
                     beta, floats(d), 2);
}

CASE(cublas_library) {
  SEE(cublasGetVersion(nullptr, out));
  SEE(cublasGetVersion(nullptr, nullptr));
  SEE(cublasLtGetVersion());
  SEE(cublasGetCudartVersion());
  SEE(cublasLtGetCudartVersion());
  RANGE(type, 0, 3) {
    SEE(cublasGetProperty(raw{type}, out));
    SEE(cublasLtGetProperty(raw{type}, out));
  }
  RANGE(status, 0, 17) {
    SEE(cublasGetStatusName(raw{status}));
    SEE(cublasGetStatusString(raw{status}));
    SEE(cublasLtGetStatusName(raw{status}));
    SEE(cublasLtGetStatusString(raw{status}));
  }
  SEE(cublasCreate(&h));
  SEE(cuDevicePrimaryCtxGetState(0, out, out2));
  SEE(cuCtxGetCurrent(made));
  SEE(cublasDestroy(h));
  SEE(cublasDestroy(nullptr));
  SEE(cublasSetStream(nullptr, nullptr));
  SEE(cublasGetStream(nullptr, out));
  SEE(cublasSscal(nullptr, 1, &one, nullptr, 1));
}

CASE(cublas_settings) {
  set_up_cublas();
  SEE(cublasGetStream(h, out));
  EACH(CUstream, stream, s, CU_STREAM_PER_THREAD, CU_STREAM_LEGACY, nullptr) {
    SEE(cublasSetStream(h, stream));
    SEE(cublasGetStream(h, out));
  }
  SEE(cublasGetPointerMode(h, out));
  SEE(cublasGetAtomicsMode(h, out));
  SEE(cublasGetMathMode(h, out));
  SEE(cublasGetSmCountTarget(h, out));
  SEE(cublasGetEmulationStrategy(h, out.as<cublasEmulationStrategy_t>()));
  EACH(int, mode, -1, 1, 2, 3, 4, 5, 8, 12, 16, 17, 19, 32, 132, 133, 0) {
    SEE(cublasSetPointerMode(h, raw{mode}));
    SEE(cublasGetPointerMode(h, out));
    SEE(cublasSetAtomicsMode(h, raw{mode}));
    SEE(cublasGetAtomicsMode(h, out));
    SEE(cublasSetMathMode(h, raw{mode}));
    SEE(cublasGetMathMode(h, out));
    SEE(cublasSetSmCountTarget(h, mode));
    SEE(cublasGetSmCountTarget(h, out));
    SEE(cublasSetEmulationStrategy(h, static_cast<cublasEmulationStrategy_t>(mode)));
    SEE(cublasGetEmulationStrategy(h, out.as<cublasEmulationStrategy_t>()));
  }
  EACH(char*, workspace, host(d), host(d + 16), host(d + 256), nullptr) {
    EACH(size_t, size, 0, 1024) SEE(cublasSetWorkspace(h, workspace, size));
  }
  SEE(multiply());
}

CASE(cublas_null_pointers) {
  set_up_cublas();
  SEE(cublasGetStream(h, nullptr));
  SEE(cublasGetMathMode(h, nullptr));
  SEE(cublasGetSmCountTarget(h, nullptr));
  SEE(multiply(nullptr, &zero));
  SEE(multiply(&one, nullptr));
  SEE(cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 0, 2, 2, nullptr, nullptr, 1, nullptr, 2, nullptr,
                  nullptr, 1));
  SEE(cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 0, 0, 0, &one, nullptr, 0, nullptr, 0, &one, nullptr,
                  0));
  SEE(cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 0, &one, nullptr, 2, nullptr, 1, &zero,
                  floats(d), 2));
  SEE(cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &zero, nullptr, 2, nullptr, 2, &zero,
                  floats(d), 2));
  SEE(cublasSgeam(h, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, &one, floats(d2), 2, &zero, nullptr, 2,
                  floats(d), 2));
  SEE(cuCtxSynchronize());
}

CASE(cublas_particular_arguments) {
  set_up_cublas();
  float* x = floats(d);
  float* y = floats(d2);
  const auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
  SEE(cublasSgeam(h, N, N, 2, 2, &one, x, 2, &one, y, 2, x, 2));
  SEE(cublasSgeam(h, T, N, 2, 2, &one, x, 2, &one, y, 2, x, 2));
  SEE(cublasSgeam(h, N, N, 2, 2, &one, x, 3, &one, y, 2, x, 2));
  SEE(cublasSgeam(h, N, T, 2, 2, &one, x, 2, &one, y, 2, y, 2));
  SEE(cublasSgeam(h, T, T, 2, 2, &one, x, 2, &zero, y, 2, y, 2));
  SEE(cublasSgemv(h, N, 2, 2, &one, y, 2, y, 1, &one, x, 0));
  SEE(cublasSger(h, 2, 2, &one, y, 1, y, 0, x, 2));
  SEE(cublasSscal(h, 2, &one, x, 0));
  SEE(cublasSaxpy(h, 1, &one, y, 1, x, 0));
  SEE(cublasGemmEx(h, N, N, 2, 2, 2, &one, y, CUDA_R_16F, 2, y, CUDA_R_32F, 2, &one, x, CUDA_R_32F,
                   2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  SEE(cublasAxpyEx(h, 2, &one, CUDA_R_32F, y, CUDA_R_16F, 1, x, CUDA_R_32F, 1, CUDA_R_32F));
  SEE(cublasDotEx(h, 2, y, CUDA_R_16F, 1, y, CUDA_R_32F, 1, pageable, CUDA_R_32F, CUDA_R_32F));
  // Programs from before CUDA 11 pass a cudaDataType.
  EACH(int, compute, CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, 50) {
    SEE(cublasGemmEx(h, N, N, 2, 2, 2, &one, y, CUDA_R_32F, 2, y, CUDA_R_32F, 2, &one, x,
                     CUDA_R_32F, 2, static_cast<cublasComputeType_t>(compute),
                     CUBLAS_GEMM_DEFAULT));
  }
  const int whole = 1;
  EACH(cublasOperation_t, trans, N, T)
  EACH(int, lda, 4, 6) EACH(int, ldb, 4, 6) EACH(int, offset, 0, 2) {
    SEE(cublasGemmEx(h, trans, N, 4, 4, 4, &whole, host(d2 + offset), CUDA_R_8I, lda, y, CUDA_R_8I,
                     ldb, &whole, x, CUDA_R_32I, 4, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
  }
  SEE(cuCtxSynchronize());
}

CASE(cublas_grouped_batches) {
  set_up_cublas();
  struct Groups {
    cublasOperation_t trans[2] = {CUBLAS_OP_N, CUBLAS_OP_T};
    int m[2] = {3, 2}, n[2] = {4, 3}, k[2] = {2, 4}, ld[2] = {5, 6}, size[2] = {2, 1};
    int count = 2;
    float alpha[2] = {2, -1}, beta[2] = {0, 3};
    cudaDataType type = CUDA_R_32F;
    cublasPointerMode_t mode = CUBLAS_POINTER_MODE_HOST;
  };
  vary<Groups>(
      {},
      {CHANGE(), CHANGE(p.count = 0), CHANGE(p.count = -1), CHANGE(p.size[0] = 0),
       CHANGE(p.size[1] = -1), CHANGE(p.m[1] = -1), CHANGE(p.m[0] = 0), CHANGE(p.ld[1] = 3),
       CHANGE(p.type = CUDA_R_16F), CHANGE(p.type = CUDA_R_16BF), CHANGE(p.type = CUDA_C_32F),
       CHANGE(p.mode = CUBLAS_POINTER_MODE_DEVICE)},
      [](const Groups& p) {
        cublasSetPointerMode(h, p.mode);
        EACH(bool, is_ex, false, true) {
          if (!is_ex && p.type != CUDA_R_32F) continue;
          Operands operands;
          const auto array = [&](const char* name) {
            return reinterpret_cast<float**>(operands.pointers_into(name, p.type, 3, 32));
          };
          float **a = array("A"), **b = array("B"), **c = array("C");
          const cublasStatus_t status =
              is_ex ? cublasGemmGroupedBatchedEx(h, p.trans, p.trans, p.m, p.n, p.k, p.alpha,
                                                 reinterpret_cast<void**>(a), p.type, p.ld,
                                                 reinterpret_cast<void**>(b), p.type, p.ld, p.beta,
                                                 reinterpret_cast<void**>(c), p.type, p.ld, p.count,
                                                 p.size, CUBLAS_COMPUTE_32F)
                    : cublasSgemmGroupedBatched(h, p.trans, p.trans, p.m, p.n, p.k, p.alpha, a,
                                                p.ld, b, p.ld, p.beta, c, p.ld, p.count, p.size);
          say("groups", operands.outcome_of(status));
        }
      });
}

CASE(cublas_transfers) {
  set_up_cublas();
  struct Transfer {
    int rows = 3, columns = 2, size = 4, from = 4, to = 5;
  };
  vary<Transfer>(
      {},
      {CHANGE(), CHANGE(p.rows = 0), CHANGE(p.columns = 0), CHANGE(p.size = 0), CHANGE(p.size = 8),
       CHANGE(p.from = 0), CHANGE(p.to = 0), CHANGE(p.from = 1), CHANGE(p.to = 2)},
      [](const Transfer& p) {
#define TRANSFER(...)                                        \
  {                                                          \
    Operands operands;                                       \
    char* here = operands.on_host("here", CUDA_R_32F);       \
    char* there = operands.on_device("there", CUDA_R_32F);   \
    OBSERVE(#__VA_ARGS__, operands.outcome_of(__VA_ARGS__)); \
  }
        TRANSFER(cublasSetVector(p.rows, p.size, here, p.from, there, p.to))
        TRANSFER(cublasGetVector_64(p.rows, p.size, there, p.from, here, p.to))
        TRANSFER(cublasSetMatrix(p.rows, p.columns, p.size, here, p.from, there, p.to))
        TRANSFER(cublasGetMatrix(p.rows, p.columns, p.size, there, p.from, here, p.to))
        TRANSFER(cublasSetVectorAsync(p.rows, p.size, here, p.from, there, p.to, s))
        TRANSFER(cublasGetVectorAsync(p.rows, p.size, there, p.from, here, p.to, s))
        TRANSFER(cublasSetMatrixAsync(p.rows, p.columns, p.size, here, p.from, there, p.to, s))
        TRANSFER(cublasGetMatrixAsync_64(p.rows, p.columns, p.size, there, p.from, here, p.to, s))
      });
  SEE(cublasSetVector(usual_size + 1, 1, new_pages(2 * usual_size), 1, host(d), 1));
  SEE(cublasSetVector(1, 4, pageable, 1, nullptr, 1));
  SEE(cublasGetVector(1, 4, host(d), 1, nullptr, 1));
}

// The first use of a routine loads its code, which may wait for the device.
void warm_up() {
  float result = 0;
  multiply();
  cublasSdot(h, 2, floats(d2), 1, floats(d2), 1, &result);
  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
  cublasSdot(h, 2, floats(d2), 1, floats(d2), 1, floats(d));
  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST);
  cuCtxSynchronize();
}

CASE(cublas_waiting) {
  set_up_cublas();
  cublasSetStream(h, nb);
  warm_up();
  const auto waits = [](CUstream busy, const std::function<void()>& call) {
    const Hold hold(busy, 300);
    call();
    return hold.expired();
  };
  float result = 0;
  SEE(waits(nb, [] { multiply(); }));
  SEE(waits(nb, [&] { cublasSdot(h, 2, floats(d2), 1, floats(d2), 1, &result); }));
  SEE(waits(s, [&] { cublasSdot(h, 2, floats(d2), 1, floats(d2), 1, &result); }));
  cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
  SEE(waits(nb, [] { cublasSdot(h, 2, floats(d2), 1, floats(d2), 1, floats(d)); }));
  SEE(waits(nb, [] { cublasSetStream(h, t); }));
  SEE(waits(nb, [] { cublasDestroy(h); }));
}

CASE(cublas_capture) {
  set_up_cublas();
  cublasSetStream(h, s);
  warm_up();
  const auto captured = [](const std::function<cublasStatus_t()>& call) {
    cuStreamBeginCapture(s, GLOBAL);
    const std::string status = show(call());
    return status + ", " + show(cuStreamEndCapture(s, &g));
  };
  float result = 0;
  SEE(captured([&] { return cublasSdot(h, 2, floats(d2), 1, floats(d2), 1, &result); }));
  SEE(captured([&] { return cublasSnrm2(h, 2, floats(d2), 1, &result); }));
  SEE(captured([] { return cublasSetVector(1, 4, pageable, 1, host(d), 1); }));
  SEE(captured([] { return cublasSetVectorAsync(1, 4, pinned, 1, host(d), 1, s); }));
  cublasHandle_t other = nullptr;
  SEE(captured([&] { return cublasCreate(&other); }));
  cublasSetStream(h, nullptr);
  SEE(captured([] { return multiply(); }));
  cublasSetStream(h, s);
  SEE(captured([] { return cublasSscal(h, 4, &zero, floats(d), 1); }));
  CUgraphNode node = nodes_of(g).at(0);
  SEE(cuGraphNodeGetType(node, out));
  CUDA_KERNEL_NODE_PARAMS parameters{};
  SEE(cuGraphKernelNodeGetParams(node, &parameters));
  SEE(cuGraphInstantiate(&x, g, 0));
  SEE(captured([] { return cublasSscal(h, 4, &zero, floats(d2), 1); }));
  CUgraphExecUpdateResultInfo info{};
  SEE(cuGraphExecUpdate(x, g, &info));
  SEE(cuGraphLaunch(x, s));
  SEE(cuCtxSynchronize());
}

CASE(cublas_contexts) {
  set_up_cublas();
  warm_up();
  on_thread(nullptr, [] {
    SEE(multiply());
    SEE(cuCtxGetCurrent(out));
  });
  CUcontext other = new_context();
  CUstream foreign = new_stream();
  cuCtxPopCurrent(&other);
  SEE(cublasSetStream(h, foreign));
  SEE(multiply());
  SEE(cuCtxSynchronize());
}

}  // namespace conformance::cublas_handles
