// Memory pools. They keep the driver's accounts, but not its addresses: every allocation gets a
// fresh one, so that a use after a free can be told from a use of the next allocation.
#pragma once

#include <map>

#include "mock_cuda/memory.hpp"

namespace gpumock::cuda {

class Pool : public core::Object {
 public:
  using Handle = CUmemoryPool;
  static constexpr core::Kind kind{"CUmemoryPool", "destroyed"};
  static constexpr const char* role = "pool";
  static constexpr CUresult invalid = CUDA_ERROR_INVALID_VALUE;

  struct Gauge {
    size_t current = 0;
    size_t high = 0;

    void set(size_t value);
    // The application may only reset the high-water mark.
    Result<> reset_high(const void* value);
  };

  Pool(Device& device, Location location, size_t max_size);

  Device& device() const { return device_; }
  Location location() const { return location_; }

  Result<> take(size_t size);
  void give_back(size_t size);
  void trim_to(size_t bytes_to_keep);

  Gauge used;
  Gauge reserved;
  size_t release_threshold = 0;
  std::map<int, bool> reuse_policies;  // those that have been set
  std::map<int, int> peer_access;      // by device

 private:
  void on_death() override;

  Device& device_;
  Location location_;
  size_t max_size_;
  size_t occupied_ = 0;  // with alignment
};

Pool& default_pool(Device& device);
Pool& current_pool(Device& device);
// Not one that the application can name. It shrinks only when it is told to.
Pool& graph_pool(Device& device);
void release_unused_pool_memory();

}  // namespace gpumock::cuda
