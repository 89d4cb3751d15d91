#include "layer/cuda/objects.hpp"

#include <algorithm>

#include "core/config/options.hpp"
#include "core/os/thread_serial.hpp"

namespace gpumock::layer::cuda {

Tasks Context::work() {
  Tasks tasks;
  other_tails_.append_unknown_to(tasks);
  blocking_tails_.append_unknown_to(tasks);
  return tasks;
}

Stream& Context::default_stream(bool is_per_thread) {
  Ref<Stream>& stream = is_per_thread ? per_thread_[core::thread_serial()] : legacy_;
  if (!stream) {
    stream = new Stream(*this, is_per_thread ? Stream::Role::blocking : Stream::Role::legacy);
    core::enter_ledger(*stream, is_per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY);
    stream->make_driver_owned();
  }
  return *stream;
}

void Context::shut_down() {
  const Ref<Context> keep = this;
  learn(work());
  std::vector<Ref<Object>> contents;
  for (Object* object : Object::all_live()) {
    if (std::ranges::count(object->parents(), this) != 0) contents.emplace_back(object);
  }
  for (const Ref<Object>& object : contents) object->destroy();
  for (const Ref<Object>& object : std::exchange(dependents_, {})) object->allow_leak();
  legacy_ = nullptr;
  per_thread_.clear();
}

void Context::add_dependent(Object& object) {
  if (dependents_.size() == dependents_.capacity())
    std::erase_if(dependents_, [](const Ref<Object>& dependent) { return !dependent->is_live(); });
  dependents_.emplace_back(&object);
}

Context& context_at(CUcontext handle) {
  if (auto* known = find_live<Context>(handle, context_type)) return *known;
  auto& context = create<Context>(handle);
  context.make_driver_owned();
  return context;
}

Context* current_context() {
  CUcontext handle = nullptr;
  // It only reads a variable of the thread's, so the lock may stay.
  if (const auto get_current = DRIVERS(cuCtxGetCurrent)) get_current(&handle);
  if (!handle) return nullptr;
  // A destroyed one stays current on other threads.
  const Object* known = core::find_real_handle(handle);
  return known && is_a(*known, context_type) && !known->is_live() ? nullptr : &context_at(handle);
}

Stream::Stream(Context& context, Role role)
    : Queue(stream_type, /*in_order=*/true), context_(context), role_(role) {
  if (role == Role::legacy) set_name("legacy default stream");
  add_parent(context);
}

Tasks Stream::work() const {
  Tasks tasks;
  if (tail_->task && !tail_->task->is_known()) tasks.push_back(tail_->task);
  if (role_ == Role::legacy) context_.blocking_tails_.append_unknown_to(tasks);
  return tasks;
}

Ref<Task> Stream::enqueue(Command&& command, std::span<const Ref<Task>> waits_for) {
  Tasks needs(waits_for.begin(), waits_for.end());
  if (role_ == Role::legacy) context_.blocking_tails_.append_unknown_to(needs);
  const Ref<Task> legacy =
      role_ == Role::blocking && context_.legacy_ ? context_.legacy_->tail_->task : nullptr;
  if (legacy && !legacy->is_known()) needs.push_back(legacy);
  command.needs_stack = command.source || command.destination || !command.also_uses.empty() ||
                        !command.allocates.empty() || !command.frees.empty();
  // Most launches and records add nothing to what is known of the order.
  if (tail_->task && needs.empty() && !command.needs_stack && !command.may_tell_host &&
      !core::is_tracing())
    return tail_->task;
  tail_->task = submit(*this, std::move(command), needs);
  if (role_ == Role::legacy) context_.blocking_tails_.clear();
  (role_ == Role::blocking ? context_.blocking_tails_ : context_.other_tails_).add(tail_);
  return tail_->task;
}

}  // namespace gpumock::layer::cuda
