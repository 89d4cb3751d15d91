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
// Each host function has a thread to itself, so one that blocks holds up only its own queue. Past a
// limit they wait for their turn, as drivers allow: a graph may have more host functions than the
// system has threads.
void run_host_function(Job job);
// With no such limit, for a job that may be waiting for any other.
void run_on_own_thread(Job job);
// Like run_on_own_thread(), but waits up to `patience` for the job. Releases the lock meanwhile.
void run_on_worker_and_await(Job job, std::chrono::milliseconds patience);

// Runs a slow chore after the current call has unlocked, or on a worker if there is no call.
void run_soon_without_lock(std::function<void()> chore);
// Frees a module's description, off the lock if it has so many kernels that this is slow.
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
// The worker that got this thread's last job, until that job has been awaited. Every call reads it,
// hence the fast TLS model.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Worker* newly_busy_worker;
void await_newly_busy_worker();

// Lets the jobs that this thread has just posted finish, unless they block or take long. What
// follows them then happens in the same order in every run. Releases the lock meanwhile.
inline void await_brief_jobs() {
  if (newly_busy_worker) [[unlikely]]
    await_newly_busy_worker();
}
// Inside a job: whether a thread is waiting for this job, and will advance the schedule afterwards.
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

// Makes deferred work run if nothing happens for the `idle-ms` option's time.
void arm_idle_timer();
// Executor::on_alarm() will be called at that time, or earlier for an earlier alarm.
void set_alarm(std::chrono::steady_clock::time_point time);

// Ends the idle threads, which restart on demand. The idle timer must then be armed again. Releases
// the lock meanwhile.
void end_idle_driver_threads();

// Call this in a forked child, which has none of the parent's threads.
void forget_driver_threads();
// Ends the jobs of the parent's threads, which a forked child would otherwise wait for for ever.
// Call it only from a wait or a poll, since a child that just calls exec must start no work.
void skip_inherited_jobs();

}  // namespace gpumock::core
