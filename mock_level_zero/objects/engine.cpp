#include "mock_level_zero/objects/engine.hpp"

#include "core/streams/replay.hpp"
#include "core/support/immortal.hpp"
#include "mock_level_zero/objects/waiting.hpp"

namespace gpumock::level_zero {
namespace {

// As after a hang, whatever follows a failed command fails too.
constexpr core::Ordering by_needs_alone{.detached = true, .inherits_failure = true};

struct LiveEngines : std::list<Engine*> {};

}  // namespace

class Engine::Submission final : public core::ReplayHooks {
 public:
  Submission(Engine& engine, Objects users) : engine_(engine), users_(std::move(users)) {}

  void add_needs(const core::Work& work, core::Tasks& needs) override {
    for (const Ref<Event>& event : events_of(work).waits) engine_.add_wait(*event, needs);
  }

  void adapt(core::Command& command) override {
    command.also_uses.insert(command.also_uses.end(), users_.begin(), users_.end());
  }

  void submitted(const core::Work& work, core::Task& first, core::Task& last) override {
    const EventUse& use = events_of(work);
    if (use.on_submit) use.on_submit(first, last);
    if (use.reset) engine_.add_step({EventStep::Type::reset, use.reset, &last});
    if (!use.signal) return;
    if (use.signal->is_live()) use.signal->note_signalled_on(engine_.device(), use.waits);
    use.signal->announce(last, use.signal_starts_counting);
    if (!use.signal->is_counter_based()) {
      engine_.add_step({EventStep::Type::signal, use.signal, &last});
    }
  }

 private:
  static const EventUse& events_of(const core::Work& work) {
    return std::any_cast<const EventUse&>(work.details);
  }

  Engine& engine_;
  Objects users_;
};

Engine::Engine(const core::Kind& kind, Context& context, Device& device,
               const ze_command_queue_desc_t& desc)
    : Queue(kind, /*in_order=*/false), context_(context), device_(device), desc_(desc) {
  add_parent(context);
  auto& live = core::immortal<LiveEngines>();
  among_live_ = live.insert(live.end(), this);
}

void Engine::on_death() { core::immortal<LiveEngines>().erase(among_live_); }

const std::list<Engine*>& Engine::all() { return core::immortal<LiveEngines>(); }

void Engine::add_wait(Event& event, core::Tasks& needs) {
  event.note_awaited_on(device_);
  event.catch_up();
  if (event.is_counter_based() || event.counts_for_now()) {
    if (event.counted_signal()) needs.push_back(event.counted_signal());
  } else if (held_up_.empty() && event.signal()) {
    needs.push_back(event.signal());
  } else if (event.is_live()) {
    needs.push_back(core::Executor::make_gate(&event));
    add_step({EventStep::Type::wait, &event, needs.back()});
  }
}

void Engine::add_step(EventStep step) {
  held_up_.push_back(std::move(step));
  if (held_up_.size() == 1) take_steps();
}

void Engine::take_steps() {
  for (; !held_up_.empty(); held_up_.pop_front()) {
    const auto& [type, event, task] = held_up_.front();
    if (type == EventStep::Type::reset) {
      event->reset(*task);
    } else if (type == EventStep::Type::signal) {
      event->set(*task);
    } else if (event->signal()) {
      event->open_with_signal(*task);
    } else {
      return event->when_set([self = Ref<Engine>(this)] { self->take_steps(); });
    }
  }
}

void Engine::run(core::Work&& work, core::Ordering ordering) {
  Submission submission(*this, {});
  core::Tasks needs = frontier_.needs(ordering);
  submission.add_needs(work, needs);
  Ref<core::Task> first;
  for (core::Command& command : work.commands) {
    needs = {core::executor().submit(*this, std::move(command), needs, by_needs_alone)};
    if (!first) first = needs.front();
  }
  submission.submitted(work, *first, *needs.front());
  frontier_.add(needs, ordering);
  // An unordered list that never has a barrier would otherwise remember every command.
  frontier_.prune([](const Ref<core::Task>& task) {
    return task->is_known() && task->error() == core::TaskError::none;
  });
  core::executor().flush(*this);
}

void Engine::run(const core::Plan& plan, const std::string& name, Objects users,
                 const core::Tasks& after) {
  Submission submission(*this, std::move(users));
  core::Tasks needs = ends();
  needs.insert(needs.end(), after.begin(), after.end());
  // Every root waits for them, so that many ends and many roots would make their product in edges.
  if (needs.size() > 1 && !plan.steps().empty()) needs = {join(needs)};
  frontier_.add(
      core::replay(plan, *this, needs, name, {&submission, by_needs_alone.inherits_failure}),
      full_barrier);
  core::executor().flush(*this);
}

Ref<core::Task> Engine::join(const core::Tasks& tasks) {
  Ref<core::Task> marker = core::executor().submit(*this, {}, tasks, by_needs_alone);
  core::executor().flush(*this);
  return marker;
}

Result<> Engine::synchronize(uint64_t timeout) const { return await(core::Tasks(ends()), timeout); }

Result<> Engine::finish_if_synchronous() const {
  return is_synchronous() ? synchronize(forever) : Result<>{};
}

}  // namespace gpumock::level_zero
