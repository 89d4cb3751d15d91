// HIP's deprecated contexts. A context is only another name for its device, and owns nothing.
#include "mock_hip/abi/entry_points.hpp"
#include "mock_hip/objects/device.hpp"
#include "mock_hip/objects/thread_state.hpp"

namespace gpumock::hip {
namespace {

hipCtx_t context_of(const Device& device) {
  return static_cast<hipCtx_t>(const_cast<void*>(device.address()));
}

Result<Device&> device_of(hipCtx_t context, hipError_t code = hipErrorInvalidContext) {
  return static_cast<Device&>(TRY(core::lookup(context, Device::kind, code, "ctx")));
}

}  // namespace

// Neither this nor a pop changes the current device.
Result<> ctx_create(hipCtx_t* context, unsigned flags, hipDevice_t ordinal) {
  Device& device = TRY(lookup_device(ordinal, hipErrorInvalidValue));
  TRY(give(context, context_of(device), "ctx"));
  device.flags = flags;
  this_thread().contexts.push_back(*context);
  return {};
}

Result<> ctx_destroy(hipCtx_t context) {
  TRY(device_of(context, hipErrorInvalidValue));
  auto& stack = this_thread().contexts;
  if (!stack.empty() && stack.back() == context) stack.pop_back();
  return {};
}

Result<> ctx_push_current(hipCtx_t context) {
  this_thread().device = TRY(device_of(context)).ordinal();
  this_thread().contexts.push_back(context);
  return {};
}

Result<> ctx_pop_current(hipCtx_t* context) {
  auto& stack = this_thread().contexts;
  REQUIRE(!stack.empty(), hipErrorInvalidContext, "this thread's stack of contexts is empty");
  give_if_asked(context, stack.back());
  stack.pop_back();
  return {};
}

Result<> ctx_set_current(hipCtx_t context) {
  if (context) TRY(device_of(context));
  if (!this_thread().contexts.empty()) this_thread().contexts.pop_back();
  return context ? ctx_push_current(context) : Result<>{};
}

Result<> ctx_get_current(hipCtx_t* context) { return give(context, context_of(current_device())); }

Result<> device_primary_ctx_retain(hipCtx_t* context, hipDevice_t ordinal) {
  return give(context, context_of(TRY(lookup_device(ordinal))));
}

Result<> device_primary_ctx_release(hipDevice_t ordinal) {
  TRY(lookup_device(ordinal));
  return {};
}

Result<> device_primary_ctx_get_state(hipDevice_t ordinal, unsigned* flags, int* is_active) {
  const Device& device = TRY(lookup_device(ordinal));
  give_if_asked(flags, 0);
  give_if_asked(is_active, device.streams.legacy ? 1 : 0);
  return {};
}

Result<> device_primary_ctx_set_flags(hipDevice_t ordinal, unsigned /*flags*/) {
  TRY(lookup_device(ordinal));
  return Failure{hipErrorContextAlreadyInUse};
}

// HIP does nothing for these three.

Result<> device_primary_ctx_reset(hipDevice_t /*ordinal*/) { return {}; }

Result<> ctx_enable_peer_access(hipCtx_t /*peer*/, unsigned /*flags*/) { return {}; }

Result<> ctx_disable_peer_access(hipCtx_t /*peer*/) { return {}; }

}  // namespace gpumock::hip
