#include "mock_opencl/objects/context.hpp"

namespace gpumock::opencl {

Context::Context(std::vector<Device*> devices, PropertyList<cl_context_properties> properties,
                 ErrorCallback on_error)
    : Object(kind),
      devices_(std::move(devices)),
      properties_(std::move(properties)),
      on_error_(on_error),
      max_allocation_(limits().get<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE)) {
  for (Device* device : devices_) add_parent(*device);
}

}  // namespace gpumock::opencl
