// The runtime's version, and lookup of the driver's functions by version.
#include "mock_cuda/runtime/entry_points.hpp"

namespace gpumock::cudart {

Result<> runtime_get_version(int* version) { return give(version, runtime_version); }

Result<> get_driver_entry_point_by_version(const char* name, void** address, unsigned version,
                                           unsigned long long flags,
                                           cudaDriverEntryPointQueryResult* status) {
  if (flags == cudaEnableDefault && this_thread().uses_own_stream) {
    flags = cudaEnablePerThreadDefaultStream;
  }
  return driver(cuGetProcAddress, name, address, version, flags, status);
}

Result<> get_driver_entry_point(const char* name, void** address, unsigned long long flags,
                                cudaDriverEntryPointQueryResult* status) {
  return get_driver_entry_point_by_version(name, address, runtime_version, flags, status);
}

}  // namespace gpumock::cudart
