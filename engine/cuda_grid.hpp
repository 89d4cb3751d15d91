// What a launch of a CUDA or HIP kernel has beyond a core::Launch.
#pragma once

#include <functional>
#include <memory>

#include "device_code/signature.hpp"
#include "engine/abi.hpp"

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

// For kernels that launch others. It is called without the machine's lock, by one thread at a time.
class DeviceRuntime {
 public:
  using Words = std::array<std::uint64_t, 6>;

  virtual ~DeviceRuntime() = default;

  // Returns the function's result, or 0 if it fails. For a function with no other result, returns
  // its error code.
  virtual std::uint64_t call(std::size_t block, std::size_t thread, abi::RuntimeCall function,
                             const Words& arguments) = 0;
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
  // Called with the cause if the command fails.
  std::function<void(Failure)> on_failure;
  DeviceRuntime* runtime = nullptr;
  bool is_hip = false;  // it has lockstep wavefronts instead of warps
};

}  // namespace gpumock::engine
