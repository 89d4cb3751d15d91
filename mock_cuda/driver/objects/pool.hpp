#pragma once

#include "cuda_hip/pool.hpp"
#include "mock_cuda/driver/objects/memory.hpp"

namespace gpumock::cuda {

class Pool : public cuda_hip::Pool {
 public:
  KNOWN_BY(CUmemoryPool, "destroyed", "pool", CUDA_ERROR_INVALID_VALUE);

  Pool(Device& device, Location location, size_t max_size)
      : cuda_hip::Pool(kind, device, location, max_size) {}

  Device& device() const { return static_cast<Device&>(cuda_hip::Pool::device()); }

  std::map<int, int> peer_access;  // by device
  bool is_exportable = false;
};

Pool& default_pool(Device& device);
Pool& current_pool(Device& device);
// Not one that the application can name. It shrinks only when it is told to.
Pool& graph_pool(Device& device);

}  // namespace gpumock::cuda
