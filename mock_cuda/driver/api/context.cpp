// The life of contexts, and each thread's stack of them.
#include "mock_cuda/driver/objects/context.hpp"

#include <algorithm>

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/driver.hpp"
#include "mock_cuda/driver/objects/stream.hpp"
#include "mock_cuda/driver/objects/thread_state.hpp"

namespace gpumock::cuda {
namespace {

void destroy_context(Context& context) {
  const Ref<Context> keep = &context;
  auto& stack = this_thread().contexts;
  if (!stack.empty() && stack.back().get() == &context) stack.pop_back();
  context.shut_down();
  context.destroy();
}

}  // namespace

Result<> ctx_create(CUcontext* handle, CUctxCreateParams* parameters, unsigned flags,
                    CUdevice ordinal) {
  Device& device = TRY(lookup_device(ordinal));
  TRY(given(handle, "pctx"));
  TRY(check_context_flags(flags));
  if (parameters) {
    const CUctxCreateParams& asked = TRY(given(parameters, "ctxCreateParams"));
    if (asked.cigParams) return core::unsupported(CUDA_ERROR_NOT_SUPPORTED, "CUDA in graphics");
    REQUIRE(asked.numExecAffinityParams == 0, CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY,
            "the device has no execution affinity");
  }
  Context& context = create<Context>(device, /*is_primary=*/false);
  context.activate(flags);
  this_thread().contexts.emplace_back(&context);
  return give(handle, handle_of(context));
}

Result<> ctx_destroy(CUcontext handle) {
  REQUIRE_VALID(handle, "ctx is null");
  TRY(pass(Gate::ready));
  Context& context = TRY(lookup_for_destroy<Context>(handle));
  REQUIRE(!context.is_primary(), CUDA_ERROR_INVALID_CONTEXT,
          "{} must be released with cuDevicePrimaryCtxRelease", context.describe());
  destroy_context(context);
  return {};
}

Result<> ctx_attach(CUcontext* handle, unsigned flags) {
  Context& context = TRY(current_context());
  REQUIRE_VALID(flags == 0, "flags is {}, but must be 0", flags);
  TRY(give(handle, handle_of(context)));
  context.retain();
  return {};
}

Result<> ctx_detach(CUcontext handle) {
  REQUIRE_VALID(handle, "ctx is null");
  Context& context = TRY(lookup_for_destroy<Context>(handle));
  if (context.references() > 1) {
    context.release();
    return {};
  }
  // The last reference to a primary context is not this call's to give up.
  if (!context.is_primary()) destroy_context(context);
  return {};
}

Result<> ctx_push_current(CUcontext handle) {
  REQUIRE_VALID(handle, "ctx is null");
  this_thread().contexts.emplace_back(&TRY(lookup<Context>(handle)));
  return {};
}

Result<> ctx_pop_current(CUcontext* handle) {
  give_if_asked(handle, handle_of(TRY(top_context())));
  this_thread().contexts.pop_back();
  return {};
}

Result<> ctx_set_current(CUcontext handle) {
  Context* context = handle ? &TRY(lookup<Context>(handle)) : nullptr;
  auto& stack = this_thread().contexts;
  if (!stack.empty()) stack.pop_back();
  if (context) stack.emplace_back(context);
  return {};
}

Result<> ctx_get_current(CUcontext* handle) {
  const auto& stack = this_thread().contexts;
  return give(handle, stack.empty() ? nullptr : handle_of(*stack.back()));
}

Result<> ctx_synchronize_v2(CUcontext handle) {
  Context& context = TRY(context_or_current(handle));
  TRY(context.streams.require_no_capture());
  return synchronize(context, context.work());
}

Result<> ctx_synchronize() { return ctx_synchronize_v2(nullptr); }

}  // namespace gpumock::cuda
