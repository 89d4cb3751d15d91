#pragma once

#include <array>
#include <vector>

#include "cuda_hip/device.hpp"
#include "mock_cuda/driver/cuda.hpp"
#include "mock_cuda/driver/profile.hpp"

namespace gpumock::cuda {

class Context;
class Pool;

inline constexpr cuda_hip::Driver driver{.alignment = 512, .pool_granule = size_t{32} << 20};

class Device : public cuda_hip::Device {
 public:
  static constexpr core::Kind kind{"CUdevice"};

  Device(int ordinal, unsigned index)
      : cuda_hip::Device(kind, cuda::driver, ordinal), index_(index) {}

  // Its place in the machine, whatever CUDA_VISIBLE_DEVICES hides. Its UUID and its bus go by that.
  unsigned index() const { return index_; }
  size_t total_memory() const override { return profile().total_memory; }

  // Each is made on first need.
  Context* primary_context = nullptr;
  Pool* default_pool = nullptr;
  Pool* graph_pool = nullptr;

  unsigned primary_flags = 0;
  size_t active_contexts = 0;

 private:
  size_t taken_memory(size_t used) const override;

  unsigned index_;
};

// Those that the process sees. cuInit makes them.
const std::vector<Device*>& devices();
Result<> make_visible_devices();
Result<Device&> lookup_device(CUdevice ordinal, CUresult code = CUDA_ERROR_INVALID_DEVICE);
// These go by the index, so that they serve for hidden devices too.
CUuuid uuid_of(unsigned index);
// Its domain, bus and device.
std::array<unsigned, 3> pci_address_of(unsigned index);
int attribute_of(unsigned index, int attribute);
// 90 for compute capability 9.0.
unsigned architecture();

}  // namespace gpumock::cuda
