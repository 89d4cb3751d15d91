// The part of the executor that runs a kernel's own code. The kernel runs on the calling thread,
// without the lock, until it ends or polls a word. It then moves to another thread, since the
// caller may be the one that must change the word.
#include "core/os/lock.hpp"
#include "core/sim/execution.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/host_pages.hpp"

namespace gpumock::core {

template <typename Work>
RunResult Executor::run_in_caller(Execution& execution, const Work& work) {
  ++working_tasks_;
  running_in_callers_.push_back(&execution);
  RunResult result = without_lock(work);
  std::erase(running_in_callers_, &execution);
  --working_tasks_;
  return result;
}

void Executor::run_device_code(Execution& execution, const KernelRunner& code) {
  ++attendants_;
  auto& launch = std::get<Launch>(execution.command.action);
  launch.running_task = &execution.task();
  RunResult result = run_in_caller(execution, [&] { return code.run(launch); });
  if (result.rest) {
    // It may have told the host that it has begun.
    if (is_given_fenced_memory(launch)) {
      for (const Ref<Task>& need : execution.task().needs()) Timeline::learn(*need);
    }
    resume_on_own_thread(execution, std::move(result.rest));
  } else {
    conclude(execution, std::move(result));
  }
  const bool has_left_tasks = !left_to_attendants_.empty();
  stop_attending();
  if (has_left_tasks) announce_progress();
}

// Resumes the kernel in short turns, so that it counts as polling only while it is stuck.
void Executor::resume_on_own_thread(Execution& execution, std::shared_ptr<UnfinishedRun> rest) {
  const bool was_stuck = rest->is_stuck();
  ++(was_stuck ? polling_tasks_ : working_tasks_);
  if (was_stuck) ++stuck_kernels_;
  const auto has_finished = std::make_shared<std::optional<bool>>();
  UnfinishedRun& run = *rest;
  const auto take_stock = [this, &execution, rest = std::move(rest), was_stuck, has_finished,
                           earlier_verdicts = deadlock_verdicts_] {
    --(was_stuck ? polling_tasks_ : working_tasks_);
    if (was_stuck) --stuck_kernels_;
    // No answer means that this is a forked child, and the kernel's thread stayed in the parent.
    if (!*has_finished) return conclude(execution, {});
    const bool is_given_up = rest->is_stuck() && earlier_verdicts != deadlock_verdicts_;
    if (!**has_finished && !is_given_up) return resume_on_own_thread(execution, rest);
    conclude(execution, run_in_caller(execution, [&] { return rest->conclude(); }));
    advance();
  };
  run_on_own_thread({[&run, has_finished] { *has_finished = run.resume(); }, take_stock});
  newly_busy_worker = nullptr;
}

bool Executor::give_up_stuck_kernels() {
  ++deadlock_verdicts_;
  return stuck_kernels_ != 0;
}

void Executor::skip_inherited_work() {
  skip_inherited_jobs();
  for (Execution* execution : std::exchange(inherited_runs_, {})) {
    --working_tasks_;
    conclude(*execution, {});
  }
}

}  // namespace gpumock::core
