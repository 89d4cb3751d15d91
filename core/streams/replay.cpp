#include "core/streams/replay.hpp"

#include <fmt/core.h>

#include "core/ledger/lookup.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/launches.hpp"
#include "core/streams/stream.hpp"

namespace gpumock::core {
namespace {

// One launch of a plan or of one of its children.
class Replay {
 public:
  Replay(Queue& queue, std::string where, ReplayHooks* hooks, bool inherits_failure)
      : queue_(queue),
        where_(std::move(where)),
        hooks_(hooks),
        inherits_failure_(inherits_failure) {}

  // Returns the tasks that end it.
  Tasks submit(const Plan& plan, const Tasks& after) {
    Tasks ends(plan.steps().size());
    Tasks leaves;
    for (const std::size_t index : plan.order()) {
      const Plan::Step& step = plan.steps()[index];
      Tasks needs = step.dependencies.empty() ? after : Tasks{};
      for (const std::size_t dependency : step.dependencies) needs.push_back(ends[dependency]);
      ends[index] = submit(step, index, std::move(needs));
      if (step.is_leaf) leaves.push_back(ends[index]);
    }
    return leaves.empty() ? after : leaves;
  }

 private:
  Ref<Task> submit(const Plan::Step& step, std::size_t index, Tasks needs) {
    const Work& work = step.work;
    if (hooks_) hooks_->add_needs(work, needs);
    if (step.child) {
      needs = Replay(queue_, fmt::format("the child in node {} of {}", index, where_), hooks_,
                     inherits_failure_)
                  .submit(*step.child, needs);
    }
    auto* event = static_cast<StreamEvent*>(work.event.get());
    if (event && !is_usable(*event, work, index, Severity::error)) event = nullptr;
    if (event && work.type == WorkType::wait_event && event->task()) needs.push_back(event->task());

    Ref<Task> first;
    Ref<Task> last;
    for (std::size_t i = 0; step.enabled && i < work.commands.size(); ++i) {
      last = submit(checked(work.commands[i], work, index), last ? Tasks{last} : needs);
      if (!first) first = last;
    }
    if (!last) first = last = submit({.origin = work.origin}, needs);
    if (hooks_) hooks_->submitted(work, *first, *last);
    if (event && work.type == WorkType::record_event) event->set_task(last);
    return last;
  }

  Ref<Task> submit(Command&& command, const Tasks& needs) {
    if (hooks_) hooks_->adapt(command);
    return executor().submit(queue_, std::move(command), needs,
                             {.detached = true, .inherits_failure = inherits_failure_});
  }

  bool is_usable(const Object& object, const Work& work, std::size_t index, Severity severity) {
    if (object.is_usable()) return true;
    const auto* launch =
        work.commands.empty() ? nullptr : std::get_if<Launch>(&work.commands[0].action);
    const std::string what =
        launch ? fmt::format("kernel \"{}\"", launch->readable_name()) : work_type_name(work.type);
    report_stale_use(
        object,
        fmt::format("node {} ({}) of {} {}", index, what, where_,
                    severity == Severity::error ? "uses" : "has a struct that seems to point into"),
        severity, work.origin);
    return false;
  }

  Command checked(Command command, const Work& work, std::size_t index) {
    if (auto* launch = std::get_if<Launch>(&command.action)) {
      std::erase_if(launch->guessed_memory, [&](const Ref<Object>& memory) {
        return runs_own_code(*launch) ? !memory->is_usable()
                                      : !is_usable(*memory, work, index, Severity::warning);
      });
    }
    bool can_run = true;
    command.for_each_object([&](const Object& object) {
      can_run = is_usable(object, work, index, Severity::error) && can_run;
    });
    for (const Ref<Loan>& loan : command.loans) {
      if (!loan || !loan->is_freed()) continue;
      can_run = false;
      raise(Rule::use_after_release,
            fmt::format("node {} ({}) of {} {} host memory that was freed", index,
                        work_type_name(work.type), where_,
                        &loan == command.loans.data() ? "reads" : "writes"),
            {{"used at", current_site()},
             {"recorded at", work.origin},
             {"freed at", loan->freed_at()}});
    }
    if (!can_run) return {.origin = command.origin};
    return command;
  }

  Queue& queue_;
  std::string where_;
  ReplayHooks* hooks_;
  bool inherits_failure_;
};

}  // namespace

Tasks replay(const Plan& plan, Queue& queue, const Tasks& after, std::string where,
             ReplayHooks* hooks, bool inherits_failure) {
  return Replay(queue, std::move(where), hooks, inherits_failure).submit(plan, after);
}

}  // namespace gpumock::core
