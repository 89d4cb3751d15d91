#include "unittests/mock_cuda/runtime/support.hpp"

#include <thread>

#include "mock_cuda/runtime/abi/declarations.hpp"

namespace gpumock::cudart_tests {

void ok(cudaError_t result, const char* file, int line) {
  if (result != cudaSuccess)
    ADD_FAILURE_AT(file, line) << "failed with " << cudaGetErrorName(result);
}

const void* saxpy_stub() {
  static char ptx[] = R"(.version 8.0
.target sm_90
.address_size 64
.visible .entry _Z5saxpyIfEvT_PKS0_PS0_(.param .f32 a, .param .u64 x, .param .u64 y) { ret; })";
  static const char* const stub = [] {
    __cudaRegisterFunction(__cudaRegisterFatBinary(ptx), ptx, nullptr, "_Z5saxpyIfEvT_PKS0_PS0_",
                           -1, nullptr, nullptr, nullptr, nullptr, nullptr);
    return ptx;
  }();
  return stub;
}

cudaError_t saxpy(void* x, void* y, cudaStream_t stream) {
  float a = 2;
  void* arguments[] = {&a, &x, &y};
  return cudaLaunchKernel(saxpy_stub(), 1, 1, arguments, 0, stream);
}

void* new_memory() {
  void* memory = nullptr;
  ok(cudaMalloc(&memory, buffer_bytes));
  return memory;
}

void on_thread(const std::function<void()>& body) { std::thread(body).join(); }

void capture_and_launch(cudaStream_t stream, const std::function<void()>& captured,
                        const std::function<void()>& before_launch) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  captured();
  if (cudaStreamEndCapture(stream, &graph) != cudaSuccess) return;
  ok(cudaGraphInstantiate(&exec, graph, 0));
  before_launch();
  ok(cudaGraphLaunch(exec, stream));
  ok(cudaGraphExecDestroy(exec));
  ok(cudaGraphDestroy(graph));
}

World::World() {
  set_option("device-code", "skip");
  ok(cudaSetDevice(0));
  ok(cudaStreamCreate(&s));
  ok(cudaStreamCreateWithFlags(&non_blocking, cudaStreamNonBlocking));
  ok(cudaEventCreate(&event));
  x = new_memory();
  y = new_memory();
  ok(cudaMallocHost(reinterpret_cast<void**>(&pinned), buffer_bytes));
}

World::~World() {
  cudaFree(x);
  cudaFree(y);
  cudaFreeHost(pinned);
  cudaEventDestroy(event);
  cudaStreamDestroy(s);
  cudaStreamDestroy(non_blocking);
}

}  // namespace gpumock::cudart_tests
