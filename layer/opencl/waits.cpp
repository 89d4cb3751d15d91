// Waits, queries and callbacks: all the ways in which the host learns that a command has finished.
#include "layer/opencl/waits.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "core/order/deadlock.hpp"
#include "core/sim/stuck_waits.hpp"
#include "core/support/immortal.hpp"
#include "layer/host_sides.hpp"
#include "layer/opencl/call.hpp"

namespace gpumock::layer::opencl {
namespace {

struct EventCallback {
  void (*function)(cl_event, cl_int, void*);
  void* user_data;
  Ref<Task> task;
  // The callback is given the event, and may use it after the application has released it.
  core::Hold<Object> event;
};

// Those that have not ended yet, and may set a user event.
struct DueCallbacks : std::set<const EventCallback*> {};

bool is_unfinished(const Ref<Task>& task) { return !task->is_finished(); }

Queue* queue_of(const Task& task) {
  return task.activity() ? static_cast<Queue*>(task.activity()->queue->queue) : nullptr;
}

bool may_get_callback() {
  return std::ranges::any_of(core::immortal<DueCallbacks>(), [](const EventCallback* callback) {
    return !callback->task || callback->task->is_finished();
  });
}

Result<> await_gates(std::span<const Ref<Task>> tasks) {
  // As the wait itself would, since an earlier command's callback may be what opens the gate.
  for (const Ref<Task>& task : tasks) {
    const Queue* queue = queue_of(*task);
    if (!queue || !queue->is_live()) continue;
    auto* handle = static_cast<cl_command_queue>(const_cast<void*>(queue->address()));
    core::without_lock([&] { return driver.clFlush(handle); });
  }
  while (const Task* stuck = core::await_unless_stuck(tasks)) {
    if (may_get_callback()) continue;
    core::report_deadlock(*stuck, core::has_other_threads());
    return Failure{CL_OUT_OF_RESOURCES};
  }
  return {};
}

Result<> wait_for(Call& call, const Tasks& tasks, bool has_unknown) {
  TRY(begin_wait(tasks));
  const Result<> waited = call.forward();
  // Even a wait that fails is all that a program can do.
  has_unknown ? assume_all_finished() : learn(tasks);
  return waited;
}

Result<> wait_for_events(Call& call) {
  return wait_for(call, call.waits_for(), call.waits_for_unknown());
}

Result<> finish(Call& call) {
  if (!call.queue()) return wait_for(call, {}, true);
  core::timeline().flush(*call.queue());
  return wait_for(call, call.queue()->unknown_tasks(), false);
}

Result<> flush(Call& call) {
  if (call.queue()) core::timeline().flush(*call.queue());
  return call.forward();
}

void learn_of(const Ref<Task>& task) { task ? learn({&task, 1}) : assume_all_finished(); }

Ref<Task> task_of(const Call& call) {
  return call.subject() ? call.subject<Event>()->task : nullptr;
}

// A command that is running tells as much of those before it as one that has finished.
void learn_from_status(const Ref<Task>& task, cl_int status) {
  if (status == CL_RUNNING) distrust_host_writes_in_flight();
  if (status <= CL_RUNNING) learn_of(task);
}

Result<> get_event_info(Call& call, cl_event /*event*/, cl_event_info name, size_t /*capacity*/,
                        void* value) {
  const Ref<Task> task = task_of(call);
  TRY(call.forward());
  if (name != CL_EVENT_COMMAND_EXECUTION_STATUS || !value) return {};
  cl_int status = 0;
  std::memcpy(&status, value, sizeof status);
  learn_from_status(task, status);
  return {};
}

Result<> get_event_profiling_info(Call& call) {
  const Ref<Task> task = task_of(call);
  TRY(call.forward());
  learn_from_status(task, CL_RUNNING);
  return {};
}

void run_event_callback(cl_event event, cl_int status, void* data) {
  auto* callback = static_cast<EventCallback*>(data);
  core::with_lock([&] { learn_from_status(callback->task, status); });
  callback->function(event, status, callback->user_data);
  const core::MachineLock lock;
  core::immortal<DueCallbacks>().erase(callback);
  delete callback;
}

Result<> set_event_callback(Call& call, cl_event /*event*/, cl_int /*trigger*/,
                            void (*&function)(cl_event, cl_int, void*), void*& user_data) {
  if (!function) return call.forward();
  auto* callback = new EventCallback{function, user_data, task_of(call), call.subject()};
  core::immortal<DueCallbacks>().insert(callback);
  function = run_event_callback;
  user_data = callback;
  const Result<> set = call.forward();
  if (set.ok()) return {};
  core::immortal<DueCallbacks>().erase(callback);
  delete callback;
  return set;
}

template <typename Handle>
struct DestructorCallback {
  void (*function)(Handle, void*);
  void* user_data;
  Ref<Object> object;  // null for a context, whose end tells of all its commands

  static void run(Handle handle, void* data) {
    auto* own = static_cast<DestructorCallback*>(data);
    const auto [function, user_data] = core::with_lock([&] {
      const std::unique_ptr<DestructorCallback> callback(own);
      own->object ? core::Timeline::learn_users_of(*own->object) : assume_all_finished();
      return std::pair(own->function, own->user_data);
    });
    function(handle, user_data);
  }
};

template <typename Handle>
Result<> set_destructor_callback(Call& call, Handle /*handle*/, void (*&function)(Handle, void*),
                                 void*& user_data) {
  if (!function) return call.forward();
  std::unique_ptr<DestructorCallback<Handle>> callback(new DestructorCallback<Handle>{
      function, user_data, std::is_same_v<Handle, cl_mem> ? call.subject() : nullptr});
  function = DestructorCallback<Handle>::run;
  user_data = callback.get();
  TRY(call.forward());
  user_data = callback.release();
  return {};
}

Result<> create_user_event(Call& call) {
  TRY(call.forward());
  static_cast<Event&>(*call.created).task = make_gate(*call.created);
  return {};
}

// First, since the driver may run what waited, and its callbacks, before it returns.
Result<> set_user_event_status(Call& call, cl_event /*event*/, cl_int status) {
  const Ref<Task> gate = task_of(call);
  if (gate && !gate->activity() && status <= CL_COMPLETE) open_gate(*gate, status < CL_COMPLETE);
  return call.forward();
}

[[gnu::constructor]] void observe_waits() {
  OBSERVE(clWaitForEvents, wait_for_events);
  OBSERVE(clFinish, finish);
  OBSERVE(clFlush, flush);
  OBSERVE(clGetEventInfo, get_event_info);
  OBSERVE(clGetEventProfilingInfo, get_event_profiling_info);
  OBSERVE(clSetEventCallback, set_event_callback);
  OBSERVE(clSetMemObjectDestructorCallback, set_destructor_callback<cl_mem>);
  OBSERVE(clSetContextDestructorCallback, set_destructor_callback<cl_context>);
  OBSERVE(clCreateUserEvent, create_user_event);
  OBSERVE(clSetUserEventStatus, set_user_event_status);
}

}  // namespace

Result<> begin_wait(std::span<const Ref<Task>> tasks) {
  for (const Ref<Task>& task : tasks) {
    if (Queue* queue = queue_of(*task)) core::timeline().flush(*queue);
  }
  for (const Ref<Task>& task : tasks) core::Timeline::begin_wait(*task);
  return std::ranges::any_of(tasks, is_unfinished) ? await_gates(tasks) : Result<>{};
}

void begin_wait_on(Queue& queue, const Tasks& waits_for) {
  core::timeline().flush(queue);
  core::UnflushedNeeds needs;
  for (const Ref<Task>& task : waits_for) {
    core::Timeline::begin_wait(*task);
    if (task->activity()) needs.add(task->activity());
  }
  needs.report();
  if (!queue.is_in_order()) return;
  for (const Ref<Task>& task : queue.unknown_tasks()) core::Timeline::begin_wait(*task);
}

bool is_behind_gate(const Queue& queue, const Tasks& waits_for) {
  return !queue.unfinished_tasks().empty() || std::ranges::any_of(waits_for, is_unfinished);
}

}  // namespace gpumock::layer::opencl
