#include "mock_level_zero/objects/event.hpp"

#include "core/sim/executor.hpp"

namespace gpumock::level_zero {

Event::Event(Context& context, EventPool* pool, uint32_t index, Traits traits)
    : Object(kind),
      context_(context),
      pool_(pool),
      index_(index),
      traits_(traits),
      may_start_counting_(pool && !is_counter_based() &&
                          (pool->flags & ZE_EVENT_POOL_FLAG_IPC) == 0) {
  if (pool) {
    add_parent(*pool);
    pool->events_by_index[index] = this;
    if (pool->shared) shared_.emplace(*pool->shared, index);
    // An importer must not undo a signal that came before it had made its event.
    if (shared_ && !pool->is_imported) shared_->set_now(false);
  } else {
    add_parent(context);
  }
}

void Event::note_signalled_on(Device& device, std::span<const Ref<Event>> waits) {
  signalling_device_ = &device.root();
  passes_on_.assign(waits.begin(), waits.end());
}

void Event::note_awaited_on(Device& device) {
  if (signalling_device_ == &device.root()) return;
  for (const Ref<Event>& earlier : passes_on_) earlier->is_passed_to_other_device_ = true;
}

bool Event::meets(core::LeakCondition condition) const {
  return condition == core::LeakCondition::passed_to_other_device ? is_passed_to_other_device_
                                                                  : Object::meets(condition);
}

void Event::on_death() {
  passes_on_.clear();
  if (pool_ && pool_->events_by_index[index_] == this) pool_->events_by_index[index_] = nullptr;
  waiters_.clear();
  shared_.reset();
}

void Event::open_with_signal(core::Task& gate) const {
  if (is_set_by_host_) {
    core::timeline().open_gate(gate, core::TaskError::none);
  } else {
    core::executor().open_gate_after(gate, *signal_);
  }
}

Result<core::Tasks> Event::awaited(bool only_asks) {
  catch_up();
  if (counted_signal_) return core::Tasks{counted_signal_};
  if (signal_) return core::Tasks{signal_};
  if (is_counter_based()) return core::Tasks{};
  if (!announced_.empty()) return core::Tasks{announced_.front()};
  if (only_asks) return Failure{ZE_RESULT_NOT_READY};
  if (!host_gate_) host_gate_ = core::Executor::make_gate(this);
  watch_peers();
  return core::Tasks{host_gate_};
}

void Event::catch_up() {
  const std::optional<bool> is_set = shared_ ? shared_->value() : std::nullopt;
  if (!is_set) return;
  if (!*is_set) {
    signal_ = {};
  } else if (!signal_) {
    set_from_host();
  }
}

void Event::watch_peers() {
  if (!shared_) return;
  shared_->watch([this] {
    shared_->stop_watching();
    catch_up();
    if (!signal_) watch_peers();
  });
}

void Event::when_set(std::function<void()> wake) {
  waiters_.push_back(std::move(wake));
  watch_peers();
}

void Event::reset(core::Task& resetter) {
  signal_ = {};
  if (shared_) shared_->set_after(resetter, false);
}

void Event::reset_from_host() {
  signal_ = counted_signal_ = {};
  if (shared_) shared_->set_now(false);
}

void Event::rule_out_counting() {
  may_start_counting_ = false;
  counted_signal_ = {};
}

void Event::announce(core::Task& signaller, bool starts_counting) {
  if (starts_counting) counted_signal_ = &signaller;
  last_signaller_ = &signaller;
  if (is_counter_based()) {
    signal_ = &signaller;
  } else {
    announced_.emplace_back(&signaller);
  }
}

void Event::set(core::Task& signaller) {
  announced_.erase(std::ranges::find(announced_, &signaller, &Ref<core::Task>::get));
  if (shared_) shared_->set_after(signaller, true);
  become_signalled(signaller, false);
}

void Event::set_from_host() {
  const Ref<core::Task> now = core::Executor::make_gate(this);
  core::timeline().open_gate(*now, core::TaskError::none);
  if (!signal_) last_signaller_ = now;
  if (shared_ && shared_->value() == true) {
    now->take_timestamps(shared_->times());
  } else if (shared_) {
    shared_->set_now(true, now->timestamps());
  }
  become_signalled(*now, true);
}

// A second signal changes nothing, so waiting for it takes a reset in between.
void Event::become_signalled(core::Task& signaller, bool by_host) {
  if (signal_) return;
  signal_ = &signaller;
  is_set_by_host_ = by_host;
  if (shared_) shared_->stop_watching();
  if (host_gate_) open_with_signal(*std::exchange(host_gate_, {}));
  for (const auto& wake : std::exchange(waiters_, {})) wake();
}

ze_kernel_timestamp_result_t kernel_timestamps_of(const core::Task* task,
                                                  uint64_t (*convert)(uint64_t)) {
  if (!task || !task->is_finished()) return {};
  const core::Timestamps& times = task->timestamps();
  const ze_kernel_timestamp_data_t ticks{convert(times.started != 0 ? times.started : times.ended),
                                         convert(times.ended)};
  return {ticks, ticks};
}

}  // namespace gpumock::level_zero
