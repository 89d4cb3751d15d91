// The life of contexts, and each thread's stack of them.
#include "mock_cuda/driver/context.hpp"

#include <algorithm>
#include <bit>

#include "core/sim/executor.hpp"
#include "mock_cuda/driver/driver.hpp"
#include "mock_cuda/driver/entry_points.hpp"
#include "mock_cuda/driver/stream.hpp"
#include "mock_cuda/driver/thread_state.hpp"
#include "mock_cuda/driver/value_operations.hpp"

namespace gpumock::cuda {
namespace {

unsigned long long last_context_id = 0;

Result<Context&> if_active(Context& context, const Role& role) {
  TRY(core::require_live(context, CUDA_ERROR_CONTEXT_IS_DESTROYED, role));
  return context;
}

// After a deadlock, the driver ends what is stuck, as a GPU's watchdog would.
bool wait_or_give_up(const core::Tasks& tasks) {
  if (core::executor().wait(tasks)) return true;
  abandon_value_waits();
  return false;
}

void destroy_context(Context& context) {
  const Ref<Context> keep = &context;
  auto& stack = this_thread().contexts;
  if (!stack.empty() && stack.back().get() == &context) stack.pop_back();
  context.shut_down();
  context.destroy();
}

}  // namespace

Context::Context(Device& device, bool is_primary) : Object(kind), device_(device) {
  if (!is_primary) return;
  set_name(fmt::format("primary of device {}", device.ordinal()));
  device.primary_context = this;
  // It revives under the same handle.
  add_hold();
}

void Context::activate(unsigned flags) {
  state = {.id = ++last_context_id, .flags = flags};
  streams.has_failed_task = false;
  is_active_ = true;
  ++device_.active_contexts;
  create<Stream>(*this, core::Stream::Role::legacy).make_driver_owned();
}

void Context::add_dependent(Object& object) {
  if (dependents_.size() == dependents_.capacity()) {
    std::erase_if(dependents_, [](const Ref<Object>& dependent) { return !dependent->is_live(); });
  }
  dependents_.emplace_back(&object);
}

core::Tasks Context::work() const {
  core::Tasks tasks = streams.unfinished();
  if (state.barrier) tasks.push_back(state.barrier);
  if (state.last_record) tasks.push_back(state.last_record);
  return tasks;
}

Ref<core::Task> Context::mark(const core::Tasks& after) const {
  return core::executor().submit(*streams.legacy, {}, after,
                                 {.detached = true, .inherits_failure = false});
}

Result<> Context::notice_failures() {
  if (!is_active_) return Failure{CUDA_ERROR_CONTEXT_IS_DESTROYED};
  return state.health.notice_failures(streams, device_lost);
}

Result<> Context::await(const core::Tasks& tasks) {
  const Ref<Context> keep = this;
  if (!wait_or_give_up(tasks)) state.health.error = CUDA_ERROR_LAUNCH_TIMEOUT;
  return notice_failures();
}

Result<> Context::poll(const core::Tasks& tasks) {
  const Ref<Context> keep = this;
  return state.health.poll(tasks, [&] { return notice_failures(); });
}

void Context::shut_down() {
  if (!std::exchange(is_active_, false)) return;
  --device_.active_contexts;
  note_end();
  const core::Tasks last_work = work();
  std::vector<Ref<Object>> contents;
  for (Object* object : Object::all_live()) {
    if (std::ranges::count(object->parents(), this) != 0) contents.emplace_back(object);
  }
  for (const Ref<Object>& object : std::exchange(dependents_, {})) object->allow_leak();
  wait_or_give_up(last_work);
  for (const Ref<Object>& object : contents) object->destroy();
}

Result<Context&> top_context() {
  const auto& stack = this_thread().contexts;
  REQUIRE(!stack.empty(), CUDA_ERROR_INVALID_CONTEXT, "no context is current on this thread");
  return *stack.back();
}

Result<Context&> current_context_even_if_failed() {
  return if_active(TRY(top_context()), "the current context");
}

Result<Context&> current_context() {
  Context& context = TRY(current_context_even_if_failed());
  TRY(context.require_health());
  return context;
}

Result<Context&> lookup_context(CUcontext handle, const Role& role) {
  return if_active(TRY(lookup<Context>(handle, role)), role);
}

Result<Context&> context_or_current(CUcontext handle) {
  return handle ? lookup_context(handle) : current_context();
}

Result<> require_no_destroyed_context() {
  if (!this_thread().contexts.empty()) TRY(current_context_even_if_failed());
  return {};
}

Result<> check_context_flags(unsigned flags, unsigned allowed) {
  REQUIRE_VALID((flags & ~allowed) == 0 && std::popcount(flags & CU_CTX_SCHED_MASK) <= 1,
                "flags is {:#x}", flags);
  return {};
}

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
