#include "unittests/mock_cuda/cublas/support.hpp"

namespace gpumock::cublas_tests {

void ok(int code, const char* file, int line) {
  if (code != 0) ADD_FAILURE_AT(file, line) << "failed with " << code;
}

World::World() {
  ok(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
  ok(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  ok(cublasCreate(&h));
  ok(cublasSetStream(h, s));
}

World::~World() {
  ok(cublasDestroy(h));
  ok(cudaStreamDestroy(s));
  ok(cudaStreamDestroy(other));
  for (void* memory : memory_) ok(cudaFree(memory));
}

void* World::upload_bytes(const void* bytes, size_t size) {
  void*& memory = memory_.emplace_back();
  ok(cudaMalloc(&memory, size));
  ok(cublasSetVector(static_cast<int>(size), 1, bytes, 1, memory, 1));
  ok(cudaStreamSynchronize(nullptr));
  return memory;
}

cublasStatus_t World::multiply(int n, const float* a, const float* b, float* c) const {
  return cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n);
}

std::vector<float> download(const float* memory, size_t count) {
  std::vector<float> values(count);
  ok(cudaDeviceSynchronize());
  ok(cudaMemcpy(values.data(), memory, count * sizeof(float), cudaMemcpyDeviceToHost));
  return values;
}

}  // namespace gpumock::cublas_tests
