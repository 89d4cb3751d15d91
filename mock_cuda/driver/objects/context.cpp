#include "mock_cuda/driver/objects/context.hpp"

#include <algorithm>
#include <bit>

#include "core/sim/executor.hpp"
#include "cuda_hip/value_operations.hpp"
#include "mock_cuda/driver/objects/stream.hpp"
#include "mock_cuda/driver/objects/thread_state.hpp"

namespace gpumock::cuda {
namespace {

unsigned long long last_context_id = 0;

Result<Context&> if_active(Context& context, const Role& role) {
  TRY(core::require_live(context, CUDA_ERROR_CONTEXT_IS_DESTROYED, role));
  return context;
}

}  // namespace

Context::Context(Device& device, bool is_primary)
    : Object(kind), allocation_pages(device), variable_pages(device), device_(device) {
  if (!is_primary) return;
  set_name(fmt::format("primary of device {}", device.ordinal()));
  device.primary_context = this;
  // It revives under the same handle.
  add_hold();
}

void Context::activate(unsigned flags) {
  state = {.id = ++last_context_id, .flags = flags};
  streams.has_failed_task = false;
  kernel_error = 0;
  is_active_ = true;
  ++device_.active_contexts;
  create<Stream>(*this, core::Stream::Role::legacy).make_driver_owned();
}

size_t Context::limit_of(int which) const {
  const auto set = state.limits.find(which);
  return set == state.limits.end() ? profile().limits.at(which) : set->second;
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
  if (streams.has_failed_task && state.health.error == 0) state.health.error = kernel_error;
  return state.health.notice_failures(streams, device_lost);
}

Result<> Context::await(const core::Tasks& tasks) {
  const Ref<Context> keep = this;
  if (!cuda_hip::wait_or_give_up(tasks)) state.health.error = CUDA_ERROR_LAUNCH_TIMEOUT;
  return notice_failures();
}

Result<> Context::answer_poll(bool are_finished) {
  const Ref<Context> keep = this;
  return state.health.answer_poll(are_finished, [&] { return notice_failures(); });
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
  cuda_hip::wait_or_give_up(last_work);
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

}  // namespace gpumock::cuda
