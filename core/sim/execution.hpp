// The executor's side of a task that has not finished. Only the executor includes this.
#pragma once

#include <functional>
#include <vector>

#include "core/sim/kernel_runner.hpp"

namespace gpumock::core {

class Execution final : public Pending {
 public:
  Execution() = default;  // for a gate
  explicit Execution(Command&& given);

  static Execution& of(const Task& unfinished) {
    return static_cast<Execution&>(*unfinished.pending());
  }

  bool is_host_call() const { return std::holds_alternative<HostCall>(command.action); }
  std::uint64_t sequence() const { return task().activity()->sequence; }
  // What reports call it.
  Ref<Activity> describe(Ordering ordering) const;

  void set_progress(Progress progress) override;
  // Calls `notify` when the task reaches `progress`, which it must not have reached yet.
  void watch(Progress progress, std::function<void()> notify);
  bool is_watched() const { return !watchers_.empty(); }
  using Pending::mark_as_waiting_for_host;
  using Pending::timestamps;

  Command command;
  const void* submitting_thread = nullptr;
  bool is_wanted = false;  // the lazy schedule runs a task only once something wants it
  bool is_doomed = false;  // it fails when it would run
  bool is_late = false;    // delayed: under every schedule, it runs only once it is wanted

 private:
  struct Watcher {
    Progress progress;
    std::function<void()> notify;
  };

  void on_release() override;
  void on_ready() override;

  std::vector<Watcher> watchers_;  // by progress, so that a task that jumps ahead notifies in order
};

}  // namespace gpumock::core
