// Looking up devices and objects that must be of one context.
#pragma once

#include "mock_opencl/objects/context.hpp"

namespace gpumock::opencl {

// Fails with CL_INVALID_DEVICE unless the device is, or is part of, one of `devices`, which are
// those of `owner`.
Result<Device&> lookup_device_of(const core::Object& owner, const std::vector<Device*>& devices,
                                 cl_device_id handle, const Role& role = Device::role);

Failure reject_mixed_contexts(const core::Object& object, const Context& its_context,
                              const core::Object& peer, const Context& peers_context,
                              const Role& role);

// Looks up an object that must be in the same context as `peer`.
template <typename T, typename Peer>
Result<T&> lookup_beside(const Peer& peer, typename T::Handle handle, const Role& role,
                         cl_int if_invalid = T::invalid) {
  T& object = TRY(lookup<T>(handle, role, if_invalid));
  if (&object.context() == &peer.context()) return object;
  return reject_mixed_contexts(object, object.context(), peer, peer.context(), role);
}

}  // namespace gpumock::opencl
