// What a launch of a CUDA kernel has beyond a core::Launch.
#pragma once

#include <functional>
#include <memory>

#include "device_code/signature.hpp"

namespace gpumock::engine {

// For malloc() and free() in kernels. These are called without the machine's lock.
class DeviceHeap {
 public:
  virtual ~DeviceHeap() = default;

  // 0 if it is full.
  virtual std::uint64_t allocate(std::size_t bytes) = 0;
  // False if no live block starts there.
  virtual bool release(std::uint64_t address) = 0;
};

struct CudaGrid {
  enum class Failure : std::uint8_t {
    illegal_address,
    misaligned_address,
    assertion,
    trap,
    timeout,
    other
  };

  device_code::Extents cluster{};  // zeros if it has none
  bool is_cooperative = false;
  std::size_t static_shared_bytes = 0;
  std::size_t multiprocessors = 1;
  std::uint64_t id = 0;
  std::shared_ptr<DeviceHeap> heap;
  // Is told why, if the command fails.
  std::function<void(Failure)> on_failure;
};

}  // namespace gpumock::engine
