// What the tests of the fake CUDA runtime share.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <functional>

#include <gpumock/gtest.hpp>

// The runtime keeps a primary context for ever, which the driver's tests must not meet.
#define IN_OWN_PROCESS() GPUMOCK_NEEDS_OPTIONS("devices=2")

namespace gpumock::cudart_tests {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr size_t buffer_bytes = 256;

// Fails the test unless the call succeeded.
void ok(cudaError_t result, const char* file = __builtin_FILE(), int line = __builtin_LINE());

// The host stub of `saxpy<float>(a, x, y)`, registered as nvcc's start-up code would.
const void* saxpy_stub();
cudaError_t saxpy(void* x, void* y, cudaStream_t stream);

void* new_memory();
void on_thread(const std::function<void()>& body);
void capture_and_launch(cudaStream_t stream, const std::function<void()>& captured,
                        const std::function<void()>& before_launch);

// Objects of device 0, which it frees again. The test then skips kernels that have no stand-in.
struct World {
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  cudaStream_t s = nullptr, non_blocking = nullptr;
  cudaEvent_t event = nullptr;
  void *x = nullptr, *y = nullptr;
  float* pinned = nullptr;
};

}  // namespace gpumock::cudart_tests
