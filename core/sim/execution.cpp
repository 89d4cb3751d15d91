#include "core/sim/execution.hpp"

#include <algorithm>

#include "core/os/lock.hpp"
#include "core/report/current_call.hpp"
#include "core/sim/device_clock.hpp"
#include "core/sim/execute.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/host_sides.hpp"
#include "core/sim/launches.hpp"

namespace gpumock::core {

Execution::Execution(Command&& given) : command(std::move(given)) {
  if (command.origin == no_site) command.origin = current_site();
  if (is_host_call()) mark_as_waiting_for_host();
  uses.certain.reserve(2 + command.also_uses.size());
  command.for_each_place([&](const Place& place) {
    if (place.owner) uses.certain.push_back(place.owner);
  });
  for (const Ref<Object>& object : command.also_uses) uses.certain.push_back(object);
  if (const auto* launch = std::get_if<Launch>(&command.action)) {
    uses.guessed = launch->guessed_memory;
    const auto stand_in = stand_in_for(*launch);
    if (stand_in && stand_in->waits_for_host) mark_as_waiting_for_host();
  }
  uses.allocates = command.allocates;
  uses.frees = command.frees;
}

Ref<Activity> Execution::describe(Ordering ordering) const {
  Ref<Activity> activity = new Activity;
  activity->action = action_name(command);
  activity->origin = command.origin;
  if (const auto* launch = std::get_if<Launch>(&command.action))
    activity->kernel = Name(launch->readable_name());
  if (!std::holds_alternative<Marker>(command.action)) return activity;
  if (ordering.before_later) activity->action = "barrier";
  // An unmap or a prefetch is only a marker here, so reports name it after its API function.
  if (!command.also_uses.empty()) {
    if (const Callee* callee = site_entry(command.origin)) activity->action = callee->name;
  }
  return activity;
}

void Execution::set_progress(Progress progress) {
  if (task().progress() == Progress::queued) timestamps().submitted = read_device_clock();
  if (progress == Progress::running) timestamps().started = read_device_clock();
  if (progress == Progress::finished) timestamps().ended = read_device_clock();
  Pending::set_progress(progress);
  while (!watchers_.empty() && watchers_.front().progress <= progress) {
    const Watcher watcher = std::move(watchers_.front());
    watchers_.erase(watchers_.begin());
    watcher.notify();
  }
  if (progress != Progress::finished) return;
  if (const Ref<MappedRange>& written = command.mapping.written) {
    if (command.mapping.kind == MappingChange::Kind::unmap) {
      written->close();
    } else if (task().error() == TaskError::none) {
      written->open(command.origin);
    }
  }
  executor().last_finish_ = coarse_now();
  announce_progress();
}

void Execution::watch(Progress progress, std::function<void()> notify) {
  const auto later = std::ranges::upper_bound(watchers_, progress, {}, &Watcher::progress);
  watchers_.insert(later, {progress, std::move(notify)});
}

void Execution::on_release() {
  // If the command is queued behind a kernel that waits for the host, the host may still use its
  // memory.
  if (is_ready() || executor().stuck_kernels_ == 0) watch_host_sides(command, task());
}

void Execution::on_ready() { executor().make_ready(*this); }

}  // namespace gpumock::core
