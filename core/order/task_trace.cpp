#include "core/order/task_trace.hpp"

#include "core/order/queue.hpp"
#include "core/report/trace_events.hpp"

namespace gpumock::core {
namespace {

// Above any thread's id. Queues follow it, by their own ids.
constexpr std::uint64_t signal_track = 10'000'000;

// In order on one track needs no arrow to say so.
bool is_queue_order(const Task& need, const Task& task) {
  return need.traced.track == task.traced.track && task.queue() && task.queue()->is_in_order() &&
         !task.activity()->was_recorded();
}

void describe_task(TraceEvents& events, Task& task) {
  if (task.traced.nanoseconds == 0) task.traced = trace_mark();
  Json details;
  details["failed"] = task.error() != TaskError::none;
  if (const Activity* activity = task.activity().get()) {
    task.traced.track = signal_track + activity->queue->identity.id;
    events.name_track(task.traced.track, activity->queue->identity.describe());
    details["source"] = source_of(activity->origin);
    for (const Ref<Object>& object : task.pending()->uses.certain)
      details["uses"].push_back(object->describe());
    events.add_slice("command",
                     activity->kernel.empty() ? activity->action : activity->kernel.text(),
                     task.traced, details);
    events.add_arrow("enqueue", task.pending()->submitted_mark, task.traced);
  } else {
    task.traced.track = signal_track;
    events.name_track(signal_track, "signals");
    events.add_slice("signal", task.subject() ? task.subject()->describe() : "signal", task.traced,
                     details);
  }
  for (const Ref<Task>& need : task.needs()) {
    if (need->is_finished() && !is_queue_order(*need, task)) {
      events.add_arrow("dependency", need->traced, task.traced);
    }
  }
}

}  // namespace

void trace_task(Task& task) {
  write_events([&](TraceEvents& events) { describe_task(events, task); });
}

}  // namespace gpumock::core
