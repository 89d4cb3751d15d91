// The part of the executor that runs a task: in the caller if it is short, and else on a worker.
// device_code.cpp has the kernels that run their own code.
//
// The caller waits for that worker, without the lock. So one thread's commands still run one at a
// time, in the schedule's order, and the same seed gives the same values.
#include <cstdlib>

#include "core/config/options.hpp"
#include "core/ledger/pools.hpp"
#include "core/order/recording.hpp"
#include "core/os/lock.hpp"
#include "core/os/sanitizers.hpp"
#include "core/report/findings.hpp"
#include "core/report/usage.hpp"
#include "core/sim/definedness.hpp"
#include "core/sim/device_clock.hpp"
#include "core/sim/device_faults.hpp"
#include "core/sim/execute.hpp"
#include "core/sim/execution.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/fresh_blocks.hpp"
#include "core/sim/host_pages.hpp"
#include "core/sim/host_sides.hpp"
#include "core/sim/ipc_events.hpp"
#include "core/sim/ipc_memory.hpp"
#include "core/sim/launches.hpp"
#include "core/sim/mapped_commands.hpp"
#include "core/sim/transfers.hpp"

namespace gpumock::core {
namespace {

// A stand-in may be waiting for something that the caller does later, which looks the same as slow
// work. After this long the caller goes on, and treats it as a waiting stand-in from then on.
constexpr std::chrono::milliseconds kernel_patience{1000};
constexpr std::chrono::milliseconds worn_patience{2};
constexpr std::chrono::hours transfer_patience{24};

[[gnu::tls_model("initial-exec")]] thread_local const char thread_token = 0;

std::chrono::milliseconds patience_for(const KernelRunner* runner) {
  if (!runner) return transfer_patience;
  return runner->waits_for_host ? worn_patience : kernel_patience;
}

// A graph's copies are left out, since the layer cannot record them.
void record_if_fetch(const Command& command, const Activity& activity) {
  const auto* copy = std::get_if<Copy>(&command.action);
  if (copy && copy->is_fetch && !activity.was_recorded() && !copy->source.is_host_visible() &&
      !copy->source.is_private && copy->destination.is_host_visible())
    record_fetch(activity, copy->destination.bytes(), copy->destination.shape(copy->extent));
}

// Before the statics that exist now are destroyed, since a stand-in may be using them.
void await_kernels_at_exit() {
  [[maybe_unused]] static const int once =
      std::atexit([] { with_lock([] { await_callbacks(options().deadlock_time); }); });
}

}  // namespace

const void* Executor::own_thread() { return &thread_token; }

void Executor::run(Execution& execution) {
  Task& task = execution.task();
  const Command& command = execution.command;
  const auto* launch = std::get_if<Launch>(&command.action);
  std::shared_ptr<KernelRunner> runner = launch ? runner_for(*launch) : nullptr;
  const std::size_t bytes = transferred_bytes(command);
  const bool is_long =
      runner || (bytes > 0 && bytes > long_transfer_bytes - bytes_moved_under_lock_);
  // A small call must not pay for another thread's long command.
  if (is_long && attendants_ > 0 && execution.submitting_thread != own_thread())
    return left_to_attendants_.push_back(&execution);

  fruitless_polls_ = 0;
  if (pool_marks != 0) [[unlikely]]
    unwrite_blocks_before(execution.sequence());
  timeline().start(task);
  TaskError error = task.error();
  const bool is_left_alone = settling_ && reaches_into_host(command);
  if (error == TaskError::none &&
      (execution.is_doomed || is_on_lost_device(*task.activity()) ||
       ((runner || bytes > 0) && !is_left_alone && !commit_memory(command)))) {
    error = TaskError::execution;
  }
  if (error != TaskError::none) {
    cancel_host_sides(command, task);
    return timeline().finish(task, error);
  }

  execution.set_progress(Progress::running);
  if (is_tracing()) task.traced = trace_mark();
  pass_device_time(device_time_ns(command));
  if (is_left_alone) {
    cancel_host_sides(command, task);
    return timeline().finish(task, TaskError::none, foreseen_footprint(command));
  }
  if (execution.is_host_call()) return run_host_call(execution);
  if (launch) record_launch(*launch, command.origin, runner != nullptr);
  if (std::holds_alternative<Copy>(command.action)) count_copy(bytes);
  if (!begin_host_sides(command, task)) {
    end_host_sides(command, task, {});
    return timeline().finish(task, TaskError::execution, foreseen_footprint(command));
  }
  if (runner && runner == launch->code) return run_device_code(execution, *runner);
  if (is_long) return run_on_worker(execution, std::move(runner));
  bytes_moved_under_lock_ += bytes;
  const void* word = has_thread_sanitizer() ? word_written_for_host(command) : nullptr;
  if (!word) return conclude(execution, execute(command, nullptr));
  RunResult result;
  write_as_releasing_store(word, [&] { result = execute(command, nullptr); });
  conclude(execution, std::move(result));
}

void Executor::conclude(Execution& execution, RunResult&& given) {
  RunResult result = std::move(given);
  const Command& command = execution.command;
  if (has_reserved_addresses()) [[unlikely]] {
    follow_through_mappings(command, execution.task(), result);
  } else {
    follow_undefined_bytes(command, result);
  }
  const bool tells_peers = SharedPages::were_used() && may_have_set_shared_flag(result.footprint);
  const bool is_launch = std::holds_alternative<Launch>(command.action);
  for (const RunResult::Mishap& mishap : result.mishaps)
    raise(mishap, is_launch ? "launched at" : "enqueued at", command.origin);
  if (result.has_polled_host || tells_peers) execution.mark_as_waiting_for_host();
  const Ref<Task> task = &execution.task();
  if (is_recording && !result.has_failed) [[unlikely]]
    record_if_fetch(command, *task->activity());
  const bool may_be_polled = end_host_sides(command, *task, result);
  if (command.mapping.kind == MappingChange::Kind::none)
    MappedRange::check(result.footprint, *task);
  timeline().finish(*task, result.has_failed ? TaskError::execution : TaskError::none,
                    result.footprint);
  if (may_be_polled || tells_peers) Timeline::learn(*task);
}

void Executor::run_on_worker(Execution& execution, std::shared_ptr<KernelRunner> runner) {
  if (!may_start_threads()) {
    const auto run_here = [&] {
      return execute(execution.command, std::exchange(runner, nullptr).get());
    };
    return conclude(execution, without_lock(run_here));
  }
  const Ref<Task> task = &execution.task();
  const auto* launch = std::get_if<Launch>(&execution.command.action);
  const auto patience = patience_for(runner.get());
  const auto result = std::make_shared<RunResult>();
  Job job{[&command = execution.command, result, runner = std::move(runner)]() mutable {
            *result = execute(command, std::exchange(runner, nullptr).get());
          },
          [this, &execution, result] {
            --working_tasks_;
            conclude(execution, std::move(*result));
            if (!is_own_job_awaited()) advance();
          }};
  ++working_tasks_;
  ++attendants_;
  run_on_worker_and_await(std::move(job), patience);
  stop_attending();
  if (task->is_finished() || !launch) return;
  await_kernels_at_exit();
  execution.mark_as_waiting_for_host();
  if (const auto slow = stand_in_for(*launch)) slow->waits_for_host = true;
}

void Executor::stop_attending() {
  --attendants_;
  bytes_moved_under_lock_ = 0;
  take_back_left_tasks();
}

void Executor::take_back_left_tasks() {
  for (Execution* left : std::exchange(left_to_attendants_, {}))
    wanted_.emplace(left->sequence(), left);
}

void Executor::forget_attending_threads() {
  attendants_ = 0;
  host_pages().forget_running_commands();
  late_tasks_.clear();
  late_callbacks_.clear();
  std::ranges::move(std::exchange(running_in_callers_, {}), std::back_inserter(inherited_runs_));
  take_back_left_tasks();
}

void Executor::run_host_call(Execution& execution) {
  Task& task = execution.task();
  const auto& call = std::get<HostCall>(execution.command.action);
  std::size_t& under_way = call.only_polls ? polling_tasks_ : working_tasks_;
  ++under_way;
  // The application's code can tell that what came before it has finished.
  if (!call.only_polls) learn_clock(task.clock().own(), task.clock().others());
  const auto start = call.only_polls ? run_on_own_thread : run_host_function;
  const auto has_failed = std::make_shared<bool>();
  start({[function = call.function, has_failed] {
           function();
           *has_failed = take_failure_of_peer_wait();
         },
         [this, &task, &under_way, has_failed] {
           --under_way;
           timeline().finish(task, *has_failed ? TaskError::execution : TaskError::none);
           if (!is_own_job_awaited()) advance();
         }});
}

}  // namespace gpumock::core
