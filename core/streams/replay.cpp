#include "core/streams/replay.hpp"

#include <fmt/core.h>

#include <deque>

#include "core/config/options.hpp"
#include "core/ledger/lookup.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/launches.hpp"
#include "core/streams/stream.hpp"

namespace gpumock::core {
namespace {

// Keeps an object's storage, as a queued command does, without counting as one of its users.
class KeptStorage {
 public:
  explicit KeptStorage(Object* object) : object_(object) { object_->add_use(); }
  KeptStorage(const KeptStorage&) = delete;
  ~KeptStorage() { object_->remove_use(); }

 private:
  Ref<Object> object_;
};

// One run of a conditional node.
struct Branch {
  Branching::Kind kind;
  std::shared_ptr<ConditionValue> value;
  std::shared_ptr<const Plan> bodies;
  SiteId origin;
  std::shared_ptr<std::deque<KeptStorage>> uses = std::make_shared<std::deque<KeptStorage>>();
  std::optional<std::uint64_t> kernels_before_turn;
  std::optional<Deadline> patience_ends =
      std::chrono::steady_clock::now() + std::chrono::seconds(1);
};

// One launch of a plan or of one of its children.
class Replay {
 public:
  Replay(Queue& queue, std::string where, ReplayOptions options)
      : queue_(&queue), where_(std::move(where)), options_(std::move(options)) {}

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
    if (options_.hooks) options_.hooks->add_needs(work, needs);
    if (step.child) {
      Replay inner = *this;
      inner.where_ =
          fmt::format("the {} in node {} of {}", step.condition ? "body" : "child", index, where_);
      if (step.condition) return inner.submit_conditional(step, needs);
      needs = inner.submit(*step.child, needs);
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
    if (options_.hooks) options_.hooks->submitted(work, *first, *last);
    if (event && work.type == WorkType::record_event) event->set_task(last);
    return last;
  }

  Ref<Task> submit(Command&& command, const Tasks& needs) {
    if (options_.hooks) options_.hooks->adapt(command);
    if (auto* launch = std::get_if<Launch>(&command.action))
      launch->conditions = options_.conditions;
    Ref<Task> task =
        executor().submit(*queue_, std::move(command), needs,
                          {.detached = true, .inherits_failure = options_.inherits_failure});
    if (launched_at_) task->activity()->submitted = *launched_at_;
    return task;
  }

  // Which body runs is known only later. So all are checked now, and their objects are kept until
  // the node ends.
  Ref<Task> submit_conditional(const Plan::Step& step, const Tasks& needs) {
    Branch branch{step.work.branching()->kind, step.condition, step.child, step.work.origin};
    if (!launched_at_) {
      branch.bodies = step.child->snapshot([&](Plan::Step& inner, std::size_t index) {
        if (!inner.enabled) return;
        for (Command& command : inner.work.commands) {
          command = checked(command, inner.work, index);
          command.for_each_object([&](Object& used) { branch.uses->emplace_back(&used); });
        }
      });
      launched_at_ = current_site();
    }
    Ref<Task> end = submit_branch(branch, needs);
    executor().watch(*end, Progress::finished, [uses = branch.uses] {});
    return end;
  }

  // Returns a task that ends when the body has, and for a loop all its later turns.
  Ref<Task> submit_branch(const Branch& branch, const Tasks& needs) {
    const Ref<Task> choice = submit({.origin = branch.origin}, needs);
    const Ref<Task> gate = Executor::make_gate();
    Ref<Task> end = submit({.origin = branch.origin}, {choice, gate});
    executor().watch(*choice, Progress::finished,
                     [*this, branch, choice = choice.get(), gate]() mutable {
                       executor().open_gate_after(*gate, *choose(branch, *choice));
                       executor().flush(*queue_);
                     });
    return end;
  }

  Ref<Task> choose(Branch branch, Task& choice) {
    const std::uint32_t value = *branch.value;
    const std::size_t index = branch.kind == Branching::Kind::one_of ? value : value == 0 ? 1 : 0;
    if (index >= branch.bodies->steps().size() || choice.error() != TaskError::none) return &choice;
    if (branch.kind != Branching::Kind::loop)
      return submit({.origin = branch.origin},
                    submit(*branch.bodies->steps()[index].child, {&choice}));
    const std::uint64_t kernels_run = options_.conditions->kernels_run;
    if (std::exchange(branch.kernels_before_turn, kernels_run) == kernels_run) {
      if (options().runs_device_code) {
        raise(Rule::deadlock,
              fmt::format("{} can never end, since it runs no kernel that could set its condition",
                          where_),
              {{"launched at", *launched_at_}, {"recorded at", branch.origin}});
      }
      return &choice;
    }
    // A failed kernel sets nothing any more.
    options_.inherits_failure = true;
    Tasks ends = submit(*branch.bodies->steps()[index].child, {&choice});
    // The loop may be waiting for what the caller does next, so a long one goes on on another
    // thread.
    if (branch.patience_ends && std::chrono::steady_clock::now() > *branch.patience_ends) {
      branch.patience_ends.reset();
      ends = {
          submit({.action = HostCall{[] {}, /*only_polls=*/true}, .origin = branch.origin}, ends)};
    }
    return submit_branch(branch, ends);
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
    if (launched_at_) return command;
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

  Ref<Queue> queue_;
  std::string where_;
  ReplayOptions options_;
  // In the body of a conditional node, which is submitted in some later call.
  std::optional<SiteId> launched_at_;
};

}  // namespace

Tasks replay(const Plan& plan, Queue& queue, const Tasks& after, std::string where,
             ReplayOptions options) {
  return Replay(queue, std::move(where), std::move(options)).submit(plan, after);
}

}  // namespace gpumock::core
