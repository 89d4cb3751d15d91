// What a command queue and an immediate list have in common: they feed a device.
#pragma once

#include <deque>
#include <list>
#include <string>

#include "core/streams/plan.hpp"
#include "mock_level_zero/objects/event.hpp"
#include "mock_level_zero/objects/frontier.hpp"
#include "mock_level_zero/profile.hpp"

namespace gpumock::level_zero {

// The details of a piece of work.
struct EventUse {
  std::vector<Ref<Event>> waits;
  Ref<Event> signal;
  Ref<Event> reset;
  bool signal_starts_counting = false;
  // For each run of the work.
  std::function<void(core::Task& first, core::Task& last)> on_submit;
};

using core::Objects;

class Engine : public core::Queue {
 public:
  // The live ones.
  static const std::list<Engine*>& all();

  Context& context() const { return context_; }
  Device& device() const { return device_; }
  const ze_command_queue_desc_t& desc() const { return desc_; }
  const QueueGroup& group() const { return profile().queue_groups[desc_.ordinal]; }
  bool is_synchronous() const { return desc_.mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS; }
  // When these have finished, all its work has.
  const core::Tasks& ends() const { return frontier_.ends(); }

  // The work has a command, and an EventUse.
  void run(core::Work&& work, core::Ordering ordering);
  // After all earlier work and `after`, and before all later work. Its commands also use `users`.
  void run(const core::Plan& plan, const std::string& name, Objects users,
           const core::Tasks& after = {});
  Ref<core::Task> join(const core::Tasks& tasks);

  // These release the lock meanwhile.
  Result<> synchronize(uint64_t timeout) const;
  Result<> finish_if_synchronous() const;

 protected:
  Engine(const core::Kind& kind, Context& context, Device& device,
         const ze_command_queue_desc_t& desc);
  void on_death() override;

 private:
  class Submission;

  // Commands start in order, so behind a wait that nothing is yet bound to end, no event is looked
  // at or changed. These steps are taken when that wait is settled.
  struct EventStep {
    enum class Type : std::uint8_t { wait, signal, reset };

    Type type;
    Ref<Event> event;
    Ref<core::Task> task;  // the gate of a wait, or the signaller
  };

  void add_wait(Event& event, core::Tasks& needs);
  void add_step(EventStep step);
  void take_steps();

  std::list<Engine*>::iterator among_live_;
  Context& context_;
  Device& device_;
  ze_command_queue_desc_t desc_;
  Frontier<Ref<core::Task>> frontier_;
  std::deque<EventStep> held_up_;
};

}  // namespace gpumock::level_zero
