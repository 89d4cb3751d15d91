// An event's state is kept ahead of execution: it is signalled as soon as a command is bound to
// signal it, and then names that command. So what waits for what never depends on the schedule.
#pragma once

#include <functional>

#include "core/order/queue.hpp"
#include "mock_level_zero/objects/event_pool.hpp"
#include "mock_level_zero/objects/shared_event.hpp"

namespace gpumock::level_zero {

class Event : public core::Object {
 public:
  KNOWN_BY(ze_event_handle_t, "destroyed", "hEvent");

  struct Traits {
    ze_event_scope_flags_t signal_scope = 0;
    ze_event_scope_flags_t wait_scope = 0;
    uint32_t counter_flags = 0;
    bool has_timestamps = false;
    bool has_host_timestamps = false;
  };

  Event(Context& context, EventPool* pool, uint32_t index, Traits traits);

  Context& context() const { return context_; }
  EventPool* pool() const { return pool_; }
  const Traits& traits() const { return traits_; }
  // Such an event only names its latest signal. Commands never touch it, and it needs no reset.
  bool is_counter_based() const { return traits_.counter_flags != 0; }
  // Intel's driver makes an ordinary event count too, from its signal on an in-order immediate list
  // until its reset. A signal or a reset on any other list rules that out for good.
  bool may_start_counting() const { return may_start_counting_; }
  void rule_out_counting();
  bool counts_for_now() const { return static_cast<bool>(counted_signal_); }
  // The signal that a wait goes by, if the event counts.
  const Ref<core::Task>& counted_signal() const {
    return is_counter_based() ? signal_ : counted_signal_;
  }

  // Null while it is not signalled, which a counter-based event takes to mean complete.
  const Ref<core::Task>& signal() const { return signal_; }
  // What its timestamps are taken from; it survives a reset.
  const Ref<core::Task>& last_signaller() const { return last_signaller_; }
  // Opens the gate when the signal is given. There must be one.
  void open_with_signal(core::Task& gate) const;
  // What the host must wait for. Fails with "not ready" if it only asks, and there is nothing.
  Result<core::Tasks> awaited(bool only_asks);

  // The task will signal it, but may yet be held up by an event that nothing signals.
  void announce(core::Task& signaller, bool starts_counting);
  // Nothing holds it up any more.
  void set(core::Task& signaller);
  void set_from_host();
  void reset(core::Task& resetter);
  void reset_from_host();
  // Once.
  void when_set(std::function<void()> wake);
  // Takes over what other processes have done to it.
  void catch_up();

  // For LeakCondition::passed_to_other_device. `waits` are those of the command that signals it.
  void note_signalled_on(Device& device, std::span<const Ref<Event>> waits);
  void note_awaited_on(Device& device);
  bool meets(core::LeakCondition condition) const override;

 private:
  void on_death() override;
  void watch_peers();
  void become_signalled(core::Task& signaller, bool by_host);

  Context& context_;
  EventPool* pool_;
  uint32_t index_;
  Traits traits_;
  std::optional<SharedEvent> shared_;
  Ref<core::Task> signal_;
  Ref<core::Task> counted_signal_;
  bool may_start_counting_;
  bool is_set_by_host_ = false;
  Ref<core::Task> last_signaller_;
  core::Tasks announced_;
  Ref<core::Task> host_gate_;
  std::vector<std::function<void()>> waiters_;
  const Device* signalling_device_ = nullptr;
  std::vector<Ref<Event>> passes_on_;
  bool is_passed_to_other_device_ = false;
};

// All zeros unless the task has finished. `convert` takes the device's nanoseconds.
ze_kernel_timestamp_result_t kernel_timestamps_of(const core::Task* task,
                                                  uint64_t (*convert)(uint64_t) = kernel_ticks);

}  // namespace gpumock::level_zero
