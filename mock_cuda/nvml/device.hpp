// The devices, as NVML has them: all of the machine's, in the order of their PCI addresses.
#pragma once

#include <vector>

#include "core/ledger/known_by.hpp"
#include "mock_cuda/nvml/nvml.hpp"

namespace gpumock::nvml {

class Device : public core::Object {
 public:
  KNOWN_BY(nvmlDevice_t, "released", "device");

  explicit Device(unsigned index) : Object(kind), index_(index) { make_permanent(); }

  unsigned index() const { return index_; }
  cuda::Gpu state() const { return gpumock_cuda_for_libraries.gpu(index_); }

 private:
  unsigned index_;
};

const std::vector<Device*>& devices();
Result<Device&> lookup_device(nvmlDevice_t handle);

}  // namespace gpumock::nvml
