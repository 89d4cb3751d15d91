// A device, as far as memory is concerned.
#pragma once

#include <cstddef>

#include "core/ledger/object.hpp"
#include "core/support/result.hpp"
#include "cuda_hip/namespace.hpp"

namespace gpumock::cuda_hip {

class Pool;

// Each fake has one. It tells that fake's memory from the other's.
struct Driver {
  std::size_t alignment;     // of allocations
  std::size_t pool_granule;  // by which a pool grows
};

class Device : public Object {
 public:
  const Driver& driver() const { return driver_; }
  int ordinal() const { return ordinal_; }
  virtual std::size_t total_memory() const = 0;
  // What the application is told, which the `memory-limit` option lowers.
  std::size_t free_memory() const;
  // Fails with "out of memory", and no finding.
  Result<> take_memory(std::size_t bytes);
  void return_memory(std::size_t bytes) { used_memory_ -= bytes; }

  Pool* chosen_pool = nullptr;  // null for the default one

 protected:
  Device(const Kind& kind, const Driver& driver, int ordinal);

  // With `used` bytes allocated, how many the driver counts as gone.
  virtual std::size_t taken_memory(std::size_t used) const { return used; }

 private:
  std::size_t room() const;

  const Driver& driver_;
  int ordinal_;
  std::size_t used_memory_ = 0;
};

}  // namespace gpumock::cuda_hip
