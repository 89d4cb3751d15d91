#include "mock_cuda/thread_state.hpp"

#include <pthread.h>

#include "core/process/machine.hpp"
#include "core/support/immortal.hpp"
#include "mock_cuda/stream.hpp"
#include "mock_cuda/value_operations.hpp"

namespace gpumock::cuda {
namespace {

struct StateBeforeTest {
  std::vector<Ref<Context>> contexts;
  core::CaptureMode capture_mode{};
};

// Not a thread_local object: the main thread's would be destroyed before static destructors run.
thread_local ThreadState* own_state = nullptr;
thread_local bool inside_callback = false;

void end_thread(void* state) {
  const core::MachineLock lock;
  for (const Ref<Stream>& stream : own_state->per_thread_streams) {
    // A capture outlives its thread.
    if (!stream->capture()) stream->destroy();
  }
  delete static_cast<ThreadState*>(state);
  own_state = nullptr;
}

}  // namespace

ThreadState& this_thread() {
  if (own_state) return *own_state;
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, end_thread);
    return made;
  }();
  own_state = new ThreadState;
  pthread_setspecific(key, own_state);
  return *own_state;
}

bool is_in_callback() { return inside_callback; }

core::Command callback_command(std::function<void()> function) {
  return {core::HostCall{[function = std::move(function)] {
    inside_callback = true;
    function();
    inside_callback = false;
  }}};
}

std::vector<const void*> context_stack_handles() {
  std::vector<const void*> handles;
  for (const Ref<Context>& context : this_thread().contexts) {
    if (context->is_usable()) handles.push_back(context->address());
  }
  return handles;
}

void save_thread_state() {
  const core::CaptureMode mode = core::exchange_capture_mode({});
  core::exchange_capture_mode(mode);
  core::immortal<StateBeforeTest>() = {this_thread().contexts, mode};
}

void restore_thread_state() {
  core::abandon_open_captures();
  abandon_value_waits();
  for (core::Object* object : core::Object::all_live()) {
    if (object->identity().kind == &Context::kind) static_cast<Context*>(object)->recover();
  }
  auto& before = core::immortal<StateBeforeTest>();
  this_thread().contexts = std::exchange(before.contexts, {});
  core::exchange_capture_mode(before.capture_mode);
}

}  // namespace gpumock::cuda
