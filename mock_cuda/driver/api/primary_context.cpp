// A device's primary context: counted, and revived under the same handle.
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/context.hpp"

namespace gpumock::cuda {
namespace {

void reset_primary(Device& device) {
  device.primary_flags = 0;
  if (!device.primary_context) return;
  device.primary_context->state.flags = 0;
  device.primary_context->shut_down();
}

}  // namespace

Result<> device_primary_ctx_retain(CUcontext* handle, CUdevice ordinal) {
  Device& device = TRY(lookup_device(ordinal));
  TRY(given(handle, "pctx"));
  Context* context = device.primary_context;
  if (!context) {
    context = &create<Context>(device, /*is_primary=*/true);
  } else if (context->references() == 0) {
    context->hand_over();
  } else {
    context->retain();
  }
  if (!context->is_usable()) context->activate(device.primary_flags | CU_CTX_MAP_HOST);
  return give(handle, handle_of(*context));
}

Result<> device_primary_ctx_release(CUdevice ordinal) {
  Device& device = TRY(lookup_device(ordinal));
  Context* context = device.primary_context;
  if (!context) {
    return core::reject(
        Rule::double_release, CUDA_ERROR_INVALID_CONTEXT,
        fmt::format("the primary context of device {} was never retained", ordinal));
  }
  TRY(core::require_reference(*context, CUDA_ERROR_INVALID_CONTEXT, "the context"));
  context->release();
  if (context->references() > 0) return {};
  context->make_driver_owned();
  reset_primary(device);
  return {};
}

Result<> device_primary_ctx_reset(CUdevice ordinal) {
  reset_primary(TRY(lookup_device(ordinal)));
  return {};
}

Result<> device_primary_ctx_set_flags(CUdevice ordinal, unsigned flags) {
  Device& device = TRY(lookup_device(ordinal));
  TRY(check_context_flags(flags, CU_CTX_FLAGS_MASK & ~CU_CTX_MAP_HOST));
  device.primary_flags = flags;
  if (Context* context = device.primary_context; context && context->is_usable()) {
    context->state.flags = flags | CU_CTX_MAP_HOST;
  }
  return {};
}

Result<> device_primary_ctx_get_state(CUdevice ordinal, unsigned* flags, int* active) {
  const Device& device = TRY(lookup_device(ordinal));
  TRY(given(active, "active"));
  TRY(give(flags, device.primary_flags, "flags"));
  return give(active, device.primary_context && device.primary_context->is_usable() ? 1 : 0);
}

}  // namespace gpumock::cuda
