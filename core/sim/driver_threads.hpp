// The threads that run long commands, callbacks and host functions, started on first need.
// Every function needs the machine's lock.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>

namespace gpumock::core {

struct Job {
  std::function<void()> unlocked;  // it must capture no Ref
  std::function<void()> then_locked;
};

// Callbacks run one at a time, in the order that they were posted.
void post_callback(Job job);
// For a destructor callback. Real drivers run it inside the release that ends the object, so this
// does too, unless that would overtake an earlier callback or a command ended the object.
void post_destructor_callback(std::function<void()> callback);
// Each has a thread to itself, so one that blocks holds up only its own queue. Past a limit they
// wait for their turn, as drivers allow: a graph may have more of them than a system has threads.
void run_host_function(Job job);
// With no such limit, for a job that may be waiting for any other.
void run_on_own_thread(Job job);
// The same, and waits for it, but only so long. Releases the lock meanwhile.
void run_on_worker_and_await(Job job, std::chrono::milliseconds patience);

// For a slow chore: once the current call has unlocked, or else on a worker.
void run_soon_without_lock(std::function<void()> chore);
// For the description of a module, which takes long to free if it has many kernels.
template <typename Code>
void drop_code(Code code, std::size_t kernels) {
  constexpr std::size_t slow_to_drop = 1000;
  if (kernels < slow_to_drop) return;
  run_soon_without_lock(
      [held = std::make_shared<Code>(std::move(code))]() mutable { held.reset(); });
}
// ThreadSanitizer kills a child that starts a thread, if its parent had several.
bool may_start_threads();

class Worker;
// Where this thread's last job went, until that has been awaited. Every call reads it.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Worker* newly_busy_worker;
void await_newly_busy_worker();

// Lets the jobs that this thread has just posted finish, unless they block or take long. What
// follows them then happens in the same order in every run. Releases the lock meanwhile.
inline void await_brief_jobs() {
  if (newly_busy_worker) [[unlikely]]
    await_newly_busy_worker();
}
// In a job: whether a thread is waiting so for it, and will then run what the schedule wants.
bool is_own_job_awaited();

// A wait lets the callbacks that it caused finish, which keeps runs repeatable. It cannot insist:
// a callback may need a lock that the waiting thread holds.
// Releases the lock meanwhile, as does the next.
void grant_callbacks_grace();
// Before a leak check: callbacks and host functions under way may be about to release objects.
void await_callbacks(std::chrono::milliseconds limit);

bool has_callbacks_under_way();
bool is_on_driver_thread();
std::size_t driver_thread_count();

// Sees to it that deferred work runs if nothing happens for the `idle-ms` option's time.
void arm_idle_timer();
// Has Executor::on_alarm() called by then.
void set_alarm(std::chrono::steady_clock::time_point time);

// Those that have no job end, and start again on need; the idle timer must be armed again.
// Releases the lock meanwhile.
void end_idle_driver_threads();

// In a forked child, where they do not exist.
void forget_driver_threads();
// Ends the jobs that those threads had, which the child would otherwise wait for for ever. It is
// for a wait or a poll: a child that only executes a program must set no work going.
void skip_inherited_jobs();

}  // namespace gpumock::core
