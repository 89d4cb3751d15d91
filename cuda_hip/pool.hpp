// Memory pools. They keep the driver's accounts, but not its addresses: every allocation gets a
// fresh one, so that a use after a free can be told from a use of the next allocation.
#pragma once

#include <map>

#include "core/os/shared_pages.hpp"
#include "cuda_hip/memory.hpp"

namespace gpumock::cuda_hip {

class Pool : public Object {
 public:
  struct Gauge {
    std::size_t current = 0;
    std::size_t high = 0;

    void set(std::size_t value);
    // The application may only reset the high-water mark.
    Result<> reset_high(const void* value);
  };

  Device& device() const { return device_; }
  Location location() const { return location_; }

  // An imported pool only holds what other processes have allocated.
  Result<> require_own() const;
  Result<> take(std::size_t size);
  void give_back(std::size_t size);
  void trim_to(std::size_t bytes_to_keep);

  Result<> get_attribute(int attribute, void* value) const;
  Result<> set_attribute(int attribute, const void* value);

  Gauge used;
  Gauge reserved;
  std::size_t release_threshold = 0;
  // What it is known by in other processes; null until it is exported or imported.
  std::shared_ptr<SharedPages> identity_pages;
  bool is_imported = false;

 protected:
  // A `max_size` of 0 is no limit.
  Pool(const Kind& kind, Device& device, Location location, std::size_t max_size);

 private:
  void on_death() override;

  Device& device_;
  Location location_;
  std::size_t max_size_;
  std::size_t occupied_ = 0;            // with alignment
  std::map<int, bool> reuse_policies_;  // those that have been set
};

Result<> destroy_pool(Pool& pool);

// What a synchronisation does to each of the driver's pools.
void release_unused_pool_memory(const Driver& driver);

}  // namespace gpumock::cuda_hip
