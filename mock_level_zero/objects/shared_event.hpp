// The side of an event that other processes see: one flag, which changes as commands really run.
#pragma once

#include "core/sim/ipc_events.hpp"

namespace gpumock::level_zero {

class SharedEvent {
 public:
  SharedEvent(core::SharedFlags flags, size_t index)
      : state_(std::make_shared<State>(State{std::move(flags), index})) {}
  SharedEvent(const SharedEvent&) = delete;
  ~SharedEvent() { stop_watching(); }

  // Nothing while a command of this process has yet to change it.
  std::optional<bool> value() const;
  core::Timestamps times() const { return state_->flags.times(state_->index); }
  void set_now(bool value, const core::Timestamps& times = {}) const {
    state_->flags.set(state_->index, value, times);
  }
  void set_after(core::Task& task, bool value) const;

  // Calls `on_set` under the lock once the flag is set, unless that has been called off by then.
  void watch(std::function<void()> on_set);
  void stop_watching();

 private:
  struct State {
    core::SharedFlags flags;
    size_t index;
    size_t pending_changes = 0;
  };

  std::shared_ptr<State> state_;
  std::shared_ptr<bool> is_watched_;
};

}  // namespace gpumock::level_zero
