// The runtime's version, and lookup of the driver's functions by version.
#include <algorithm>

#include "core/calls/exports.hpp"
#include "mock_cuda/runtime/abi/entry_points.hpp"

namespace gpumock::cudart {
namespace {

// One library stands for every CUDA 12 up to 12.9, so it claims none that the driver is too old
// for.
int runtime_version() {
  return major_version() == 13 ? 13000
                               : std::clamp(ask(&Driver::cuDriverGetVersion).take(), 12000, 12090);
}

}  // namespace

Result<> runtime_get_version(int* version) { return give(version, runtime_version()); }

Result<> get_driver_entry_point_by_version(const char* name, void** address, unsigned version,
                                           unsigned long long flags,
                                           cudaDriverEntryPointQueryResult* status) {
  if (flags == cudaEnableDefault && core::called_symbol.per_thread) {
    flags = cudaEnablePerThreadDefaultStream;
  }
  return driver(&Driver::cuGetProcAddress, name, address, version, flags, status);
}

Result<> get_driver_entry_point(const char* name, void** address, unsigned long long flags,
                                cudaDriverEntryPointQueryResult* status) {
  return get_driver_entry_point_by_version(name, address, runtime_version(), flags, status);
}

}  // namespace gpumock::cudart
