#include "mock_cuda/driver/objects/thread_state.hpp"

#include "core/support/immortal.hpp"
#include "cuda_hip/value_operations.hpp"
#include "mock_cuda/driver/objects/stream.hpp"

namespace gpumock::cuda {
namespace {

struct StateBeforeTest {
  std::vector<Ref<Context>> contexts;
  core::CaptureMode capture_mode{};
};

[[gnu::tls_model("initial-exec")]] thread_local bool inside_callback = false;

}  // namespace

ThreadState& this_thread() { return cuda_hip::state_of_this_thread<ThreadState>(); }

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
  core::immortal<StateBeforeTest>() = {this_thread().contexts, cuda_hip::current_capture_mode()};
}

void restore_thread_state() {
  core::abandon_open_captures();
  cuda_hip::abandon_value_waits();
  for (core::Object* object : core::Object::all_live()) {
    if (object->identity().kind == &Context::kind) static_cast<Context*>(object)->recover();
  }
  auto& before = core::immortal<StateBeforeTest>();
  this_thread().contexts = std::exchange(before.contexts, {});
  core::exchange_capture_mode(before.capture_mode);
}

}  // namespace gpumock::cuda
