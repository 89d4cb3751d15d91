// To the runtime, a device is its primary context.
#include "mock_cuda/runtime/abi/entry_points.hpp"
#include "mock_cuda/runtime/gates.hpp"

namespace gpumock::cudart {
namespace {

Result<> set_primary_flags(int device, unsigned flags) {
  return driver(&Driver::cuDevicePrimaryCtxSetFlags, device, flags & ~unsigned{cudaDeviceMapHost});
}

}  // namespace

Result<> get_device_count(int* count) { return give(count, device_count(), "count"); }

Result<> get_device(int* device) {
  TRY(refuse_host_functions());
  return give(device, current_device(), "device");
}

Result<> set_device(int device) {
  TRY(refuse_host_functions());
  TRY(driver(&Driver::cuCtxSetCurrent, TRY(gpumock_cuda_driver.hold_primary_context(device))));
  this_thread().device_without_context = device;
  return {};
}

Result<> init_device(int device, unsigned device_flags, unsigned flags) {
  TRY(refuse_host_functions());
  if ((flags & cudaInitDeviceFlagsAreValid) != 0) TRY(set_primary_flags(device, device_flags));
  TRY(gpumock_cuda_driver.hold_primary_context(device));
  return {};
}

// The devices are all alike, and always available, so the first is as good as any.

Result<> choose_device(int* device, const cudaDeviceProp* wishes) {
  TRY(given(wishes, "prop"));
  return give(device, 0, "device");
}

Result<> set_valid_devices(int* devices, int count) {
  REQUIRE_VALID(count >= 0, "len is {}", count);
  for (const int device : TRY(given_array(devices, count, "device_arr")))
    TRY(ask(&Driver::cuDeviceGet, device));
  this_thread().device_without_context = count > 0 ? devices[0] : 0;
  return {};
}

Result<> get_device_flags(unsigned* output) {
  unsigned flags = 0;
  int is_active = 0;
  TRY(driver(&Driver::cuDevicePrimaryCtxGetState, current_device(), &flags, &is_active));
  const auto current = gpumock_cuda_driver.peek_context();
  flags = current ? current->flags : flags | cudaDeviceMapHost;
  return give(output, flags & ~unsigned{CU_CTX_COREDUMP_ENABLE | CU_CTX_USER_COREDUMP_ENABLE});
}

Result<> set_device_flags(unsigned flags) { return set_primary_flags(current_device(), flags); }

// It does nothing on a thread whose current context is none, or not a primary one.
Result<> device_reset() {
  TRY(refuse_host_functions());
  const auto current = gpumock_cuda_driver.peek_context();
  if (!current || !current->is_primary) return {};
  return driver(&Driver::cuDevicePrimaryCtxReset, current->device);
}

Result<> device_enable_peer_access(int peer, unsigned flags) {
  return driver(&Driver::cuCtxEnablePeerAccess, TRY(gpumock_cuda_driver.hold_primary_context(peer)),
                flags);
}

Result<> device_disable_peer_access(int peer) {
  return driver(&Driver::cuCtxDisablePeerAccess,
                TRY(gpumock_cuda_driver.hold_primary_context(peer)));
}

// With no profiler attached, the real one does nothing either, in any state.
Result<> profiler_stop() { return {}; }

Result<> get_device_properties(cudaDeviceProp* output, int device) {
  cudaDeviceProp& p = TRY(given(output, "prop"));
  const size_t total_memory = TRY(ask(&Driver::cuDeviceTotalMem, device));
  std::memset(&p, 0, offsetof(cudaDeviceProp, reserved));
  p.totalGlobalMem = total_memory;
  TRY(driver(&Driver::cuDeviceGetName, &p.name[0], sizeof p.name, device));
  TRY(driver(&Driver::cuDeviceGetUuid, &p.uuid, device));
  // An attribute that the profile's driver does not know stays 0.
  const auto read = [&](auto& member, CUdevice_attribute attribute) {
    Result<int> value = ask(&Driver::cuDeviceGetAttribute, attribute, device);
    member = value.take();
  };
#define PROPERTY(member, attribute) read(p.member, CU_DEVICE_ATTRIBUTE_##attribute);
#include "mock_cuda/runtime/device_properties.def"
#undef PROPERTY
  return {};
}

}  // namespace gpumock::cudart
