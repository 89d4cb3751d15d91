// The handles of both libraries, and how a routine gets onto a stream.
#pragma once

#include <functional>

#include "core/ledger/known_by.hpp"
#include "mock_cuda/cublas/compute/device_memory.hpp"

namespace gpumock::cublas {

// Where a routine runs.
struct Destination {
  cudaStream_t stream = nullptr;
  Operand workspace = vector("the workspace", Pointer().as(CUDA_R_8U), 0);
  const core::Object* handle = nullptr;  // if that is tied to a device
  int device = 0;

  void set_workspace(const void* address, std::size_t size);
};

using Routine = std::function<Result<>(DeviceMemory&)>;

// Enqueues one kernel, which runs `routine` for each member of the batch. It keeps the operands'
// memory in use until then. If any is a result on the host, this waits for the stream.
Result<> submit(const Destination& where, const std::vector<Operand>& operands, Routine routine,
                Index batch = 1);

// `count` numbers, which are read now if they are on the host.
Result<Operand> scalars(const char* name, Pointer pointer, bool on_device, Index count = 1);

class Blas : public core::Object {
 public:
  KNOWN_BY(cublasHandle_t, "destroyed", "handle");

  explicit Blas(int device) : Object(kind), where{.handle = this, .device = device} {}

  Result<Operand> scalar(const char* name, Pointer pointer, Index count = 1) const {
    return scalars(name, pointer, pointer_mode == CUBLAS_POINTER_MODE_DEVICE, count);
  }
  Result<Operand> result(const char* name, Pointer pointer, Index count = 1) const;

  Destination where;
  int pointer_mode = CUBLAS_POINTER_MODE_HOST;
  // These choose among a GPU's algorithms, and change nothing here.
  int atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
  int math_mode = CUBLAS_DEFAULT_MATH;
  int emulation_strategy = CUBLAS_EMULATION_STRATEGY_DEFAULT;
  int sm_count_target = 0;
};

class Lt : public core::Object {
 public:
  KNOWN_BY(cublasLtHandle_t, "destroyed", "lightHandle");

  Lt() : Object(kind) {}
};

Result<Blas&> lookup_blas(cublasHandle_t handle);
// One of cuBLAS's serves too.
Result<> check_lt_handle(cublasLtHandle_t handle);

}  // namespace gpumock::cublas
