#include "mock_cuda/driver/abi/for_runtime.hpp"

#include <set>

#include "core/ledger/handles.hpp"
#include "core/support/immortal.hpp"
#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/driver.hpp"
#include "mock_cuda/driver/objects/function.hpp"
#include "mock_cuda/driver/objects/thread_state.hpp"

namespace gpumock::cuda {
namespace {

struct HeldContexts : std::set<const void*> {};

bool is_held(const void* handle) { return core::immortal<HeldContexts>().contains(handle); }

std::optional<CurrentContext> peek_context() {
  if (this_thread().contexts.empty()) return {};
  const Context& context = *this_thread().contexts.back();
  return {{&context, context.device().ordinal(), context.state.flags, context.is_primary()}};
}

Result<CUcontext> hold_primary_context(CUdevice ordinal) {
  Device& device = TRY(lookup_device(ordinal));
  const Context* known = device.primary_context;
  const bool has_reference = known && is_held(known->address()) && known->references() > 0;
  if (has_reference && known->is_usable()) return handle_of(*known);
  CUcontext handle = nullptr;
  TRY(device_primary_ctx_retain(&handle, ordinal));
  Context& context = *device.primary_context;
  core::immortal<HeldContexts>().insert(handle);
  if (has_reference) {
    context.release();
  } else if (const std::uint32_t leaked = context.leaked_references(); leaked > 0) {
    context.excuse_references();
    context.withdraw_excuse(leaked - 1);
  }
  return handle;
}

CUkernel kernel_behind(CUfunction handle) {
  const core::HandleSlot* slot = core::find_handle(handle);
  if (!slot || !slot->object || slot->identity().kind != &Function::kind) return nullptr;
  const Ref<Kernel>& kernel = static_cast<Function*>(slot->object)->kernel;
  return kernel ? handle_of(*kernel) : nullptr;
}

}  // namespace

std::vector<const void*> contexts_of_application() {
  std::vector<const void*> handles = context_stack_handles();
  if (!handles.empty() && is_held(handles.front())) handles.erase(handles.begin());
  return handles;
}

constexpr DriverInterface driver_interface{
    pass, has_shut_down, peek_context, hold_primary_context, kernel_behind,
#define MODELLED(name, body, purpose, risk, symbol, since, twin, arity, gate) {Gate::gate, body},
#include "mock_cuda/driver/abi/entry_points.def"
};

}  // namespace gpumock::cuda

constinit const gpumock::cuda::DriverInterface gpumock_cuda_driver =
    gpumock::cuda::driver_interface;
