// What the tests of the fake cuBLAS share. Its values and codes are cuda_conformance's business.
#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <vector>

#include <gpumock/gtest.hpp>

// The runtime keeps a primary context for ever, which the driver's tests must not meet.
#define IN_OWN_PROCESS() GPUMOCK_NEEDS_OPTIONS("devices=2")

namespace gpumock::cublas_tests {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr float one = 1, zero = 0;

// Fails the test unless the call succeeded.
void ok(int code, const char* file = __builtin_FILE(), int line = __builtin_LINE());

// A handle on the stream `s`, and memory that is freed again.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  template <typename T = float>
  T* upload(const std::vector<T>& values) {
    return static_cast<T*>(upload_bytes(values.data(), values.size() * sizeof(T)));
  }
  float* ones(size_t count) { return upload(std::vector<float>(count, 1)); }
  // C = A B, for squares.
  cublasStatus_t multiply(int n, const float* a, const float* b, float* c) const;

  cublasHandle_t h = nullptr;
  cudaStream_t s = nullptr, other = nullptr;

 private:
  void* upload_bytes(const void* bytes, size_t size);

  std::vector<void*> memory_;
};

// It waits for the device first.
std::vector<float> download(const float* memory, size_t count);

}  // namespace gpumock::cublas_tests
