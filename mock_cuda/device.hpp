#pragma once

#include <vector>

#include "mock_cuda/cuda.hpp"
#include "mock_cuda/profile.hpp"

namespace gpumock::cuda {

class Context;
class Pool;

class Device : public core::Object {
 public:
  static constexpr core::Kind kind{"CUdevice"};

  explicit Device(int ordinal);

  int ordinal() const { return ordinal_; }
  size_t free_memory() const;
  // Fails with CUDA_ERROR_OUT_OF_MEMORY.
  Result<> take_memory(size_t bytes);
  void return_memory(size_t bytes) { used_memory_ -= bytes; }

  // Each is made on first need.
  Context* primary_context = nullptr;
  Pool* default_pool = nullptr;
  Pool* graph_pool = nullptr;

  Pool* chosen_pool = nullptr;  // null for the default one
  unsigned primary_flags = 0;
  size_t active_contexts = 0;

 private:
  int ordinal_;
  size_t used_memory_ = 0;
};

const std::vector<Device*>& devices();
Result<Device&> lookup_device(CUdevice ordinal, CUresult code = CUDA_ERROR_INVALID_DEVICE);
// 90 for compute capability 9.0.
unsigned architecture();

}  // namespace gpumock::cuda
