#include "core/sim/driver_threads.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <ctime>
#include <deque>
#include <list>
#include <optional>
#include <thread>
#include <vector>

#include "core/config/options.hpp"
#include "core/os/lock.hpp"
#include "core/os/memory_limits.hpp"
#include "core/os/sanitizers.hpp"
#include "core/os/threads.hpp"
#include "core/report/current_call.hpp"
#include "core/sim/executor.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t most_running_host_functions = 64;
constexpr std::chrono::milliseconds callback_grace_time{100};
// A job is brief unless it sleeps or takes this much of a processor, however busy the machine is.
constexpr std::chrono::milliseconds brief_job_cpu_time{20};
constexpr std::chrono::microseconds brief_job_check_period{200};
constexpr std::chrono::seconds brief_job_time_limit{1};
constexpr std::chrono::seconds thread_ending_time_limit{5};

[[gnu::tls_model("initial-exec")]] thread_local bool on_driver_thread = false;
thread_local Worker* own_worker = nullptr;
std::size_t started_driver_threads = 0;
bool has_inherited_jobs = false;

// Their loops are over, but the system may still have them.
struct EndedThreads : std::vector<pid_t> {};

void start_driver_thread(std::function<void()> loop) {
  start_detached_thread([loop = std::move(loop)] {
    on_driver_thread = true;
    // A nap would pass for a job that blocks, and the caller would go on beside it.
    never_nap_for_lock();
    const MachineLock lock;
    or_die(loop);
    --started_driver_threads;
    immortal<EndedThreads>().push_back(gettid());
    announce_progress();
  });
  ++started_driver_threads;
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local Worker* newly_busy_worker = nullptr;

class Worker {
 public:
  void post(Job job) {
    if (!std::exchange(has_thread_, true)) start_driver_thread([this] { serve(); });
    should_end_ = false;
    ++posted_;
    jobs_.push_back(std::move(job));
    wake_.notify_one();
  }

  // In a forked child, whose parent runs the application's code.
  void skip_jobs() {
    for (Job& job : std::exchange(jobs_, {})) {
      if (job.then_locked) job.then_locked();
    }
  }

  bool is_idle() const { return done_ == posted_; }

  // Whether there is a thread that will end.
  bool ask_to_end() {
    should_end_ = has_thread_ && is_idle();
    wake_.notify_one();
    return should_end_;
  }

  void await_posted_jobs(std::chrono::milliseconds limit) {
    // A job that outlasted one wait is likely to outlast the next.
    if (is_idle() || (overdue_ == done_ + 1 && limit <= callback_grace_time)) return;
    if (!await_posted_jobs_until(std::chrono::steady_clock::now() + limit)) overdue_ = done_ + 1;
  }

  // Returns whether they have finished.
  bool await_posted_jobs_until(Deadline deadline) {
    const std::uint64_t target = posted_;
    spin_until_reached(done_, target);
    while (done_ < target && await_progress_until(deadline)) {
    }
    return done_ >= target;
  }

  void await_jobs_while_brief() {
    if (is_idle() || lengthy_ == done_ + 1) return;
    const auto deadline = std::chrono::steady_clock::now() + brief_job_time_limit;
    const auto cpu_limit = thread_.cpu_time() + brief_job_cpu_time;
    for (int naps = 0; !is_idle();) {
      const auto now = std::chrono::steady_clock::now();
      if (naps == 2 || now > deadline || thread_.cpu_time() > cpu_limit) break;
      if (await_progress_until(now + brief_job_check_period) || is_idle()) continue;
      const SystemThread thread = thread_;
      // Otherwise it might be asleep on the machine's lock.
      const MachineUnlock unlock;
      naps = thread.is_asleep() ? naps + 1 : 0;
    }
    if (!is_idle()) lengthy_ = done_ + 1;
  }

  unsigned awaiting_threads = 0;

 private:
  void serve() {
    thread_ = SystemThread::current();
    own_worker = this;
    for (;;) {
      while (jobs_.empty() && !should_end_) sleep_on(wake_);
      if (should_end_) break;
      // It stays in the list meanwhile, where a forked child finds it.
      const Job job{std::move(jobs_.front().unlocked), jobs_.front().then_locked};
      {
        const MachineUnlock unlock;
        job.unlocked();
      }
      // If the job has forked, this may be the child, which may have skipped it since.
      if (!jobs_.empty()) {
        jobs_.pop_front();
        if (job.then_locked) job.then_locked();
      }
      ++done_;
      announce_progress();
      // The thread that waited for it is likely to post the next.
      if (awaiting_threads != 0) spin_until_reached(posted_, done_ + 1);
    }
    has_thread_ = false;
    thread_ = {};
  }

  std::deque<Job> jobs_;
  std::condition_variable wake_;
  std::atomic<std::uint64_t> posted_ = 0;
  std::atomic<std::uint64_t> done_ = 0;
  std::uint64_t overdue_ = 0;
  std::uint64_t lengthy_ = 0;
  SystemThread thread_;
  bool has_thread_ = false;
  bool should_end_ = false;
};

namespace {

class IdleTimer {
 public:
  void arm() {
    if (!std::exchange(started_, true)) start_driver_thread([this] { serve(); });
    should_end_ = false;
    if (!std::exchange(armed_, true) || period_ != options().idle_time) wake_.notify_one();
  }

  bool ask_to_end() {
    should_end_ = started_;
    wake_.notify_one();
    return should_end_;
  }

 private:
  void serve() {
    for (;;) {
      while (!armed_ && !should_end_) sleep_on(wake_);
      if (should_end_) break;
      const std::uint64_t activity = timeline().changes();
      period_ = options().idle_time;
      if (sleep_on(wake_, std::chrono::steady_clock::now() + period_)) continue;
      const bool may_run = options().schedule != Schedule::manual;
      if (may_run && timeline().changes() == activity) executor().run_while_host_is_idle();
      armed_ = may_run && executor().has_deferred_work();
    }
    started_ = armed_ = false;
  }

  std::condition_variable wake_;
  std::chrono::milliseconds period_{};
  bool started_ = false;
  bool armed_ = false;
  bool should_end_ = false;
};

class Alarm {
 public:
  void set(Deadline time) {
    if (!std::exchange(started_, true)) start_driver_thread([this] { serve(); });
    should_end_ = false;
    if (time_ && *time_ <= time) return;
    time_ = time;
    wake_.notify_one();
  }

  bool ask_to_end() {
    should_end_ = started_;
    wake_.notify_one();
    return should_end_;
  }

 private:
  void serve() {
    while (!should_end_) {
      if (!time_) {
        sleep_on(wake_);
      } else if (std::chrono::steady_clock::now() < *time_) {
        sleep_on(wake_, *time_);
      } else {
        time_.reset();
        executor().on_alarm();
      }
    }
    started_ = false;
    time_.reset();
  }

  std::condition_variable wake_;
  std::optional<Deadline> time_;
  bool started_ = false;
  bool should_end_ = false;
};

struct DriverThreads {
  Worker callbacks;
  std::list<Worker> workers;
  std::size_t running_host_functions = 0;
  std::deque<Job> waiting_host_functions;
  IdleTimer idle_timer;
  Alarm alarm;
};

// A fork adds a set. The parent's set cannot be destroyed, since its condition variables still
// count waiters that do not exist in the child.
struct DriverThreadSets : std::list<DriverThreads> {
  DriverThreadSets() { emplace_back(); }
};

DriverThreads& driver_threads() { return immortal<DriverThreadSets>().back(); }

Worker& idle_worker() {
  auto& workers = driver_threads().workers;
  const auto idle = std::ranges::find_if(workers, [](const Worker& worker) {
    return worker.is_idle() && worker.awaiting_threads == 0;
  });
  return idle == workers.end() ? workers.emplace_back() : *idle;
}

}  // namespace

void post_callback(Job job) {
  driver_threads().callbacks.post(std::move(job));
  if (!newly_busy_worker) newly_busy_worker = &driver_threads().callbacks;
}

void post_destructor_callback(std::function<void()> callback) {
  executor().start_late_callbacks();
  CallFrame* call = current_call();
  if (call && call->is_releasing() && driver_threads().callbacks.is_idle()) {
    call->after_unlock(std::move(callback));
  } else {
    post_callback({std::move(callback)});
  }
}

void run_on_own_thread(Job job) {
  newly_busy_worker = &idle_worker();
  newly_busy_worker->post(std::move(job));
}

void run_soon_without_lock(std::function<void()> chore) {
  if (CallFrame* call = current_call()) return call->after_unlock(std::move(chore));
  if (may_start_threads()) return idle_worker().post({std::move(chore)});
  without_lock(chore);
}

bool may_start_threads() {
  return immortal<DriverThreadSets>().size() == 1 || !has_thread_sanitizer();
}

void run_on_worker_and_await(Job job, std::chrono::milliseconds patience) {
  Worker& worker = idle_worker();
  worker.post(std::move(job));
  ++worker.awaiting_threads;
  worker.await_posted_jobs_until(std::chrono::steady_clock::now() + patience);
  --worker.awaiting_threads;
}

void run_host_function(Job job) {
  DriverThreads& threads = driver_threads();
  if (threads.running_host_functions == most_running_host_functions) {
    return threads.waiting_host_functions.push_back(std::move(job));
  }
  ++threads.running_host_functions;
  const auto make_way = [&threads, finish = std::move(job.then_locked)] {
    --threads.running_host_functions;
    // In a forked child, those that wait are the parent's.
    if (auto& waiting = threads.waiting_host_functions;
        !waiting.empty() && &threads == &driver_threads()) {
      run_host_function(std::move(waiting.front()));
      waiting.pop_front();
    }
    if (finish) finish();
  };
  run_on_own_thread({std::move(job.unlocked), make_way});
}

void await_newly_busy_worker() {
  Worker& worker = *std::exchange(newly_busy_worker, nullptr);
  if (on_driver_thread) return;
  ++worker.awaiting_threads;
  worker.await_jobs_while_brief();
  --worker.awaiting_threads;
  driver_threads().callbacks.await_jobs_while_brief();
}

bool is_own_job_awaited() { return own_worker && own_worker->awaiting_threads != 0; }

void grant_callbacks_grace() {
  if (!on_driver_thread) driver_threads().callbacks.await_posted_jobs(callback_grace_time);
}

void await_callbacks(std::chrono::milliseconds limit) {
  if (on_driver_thread) return;
  executor().start_late_callbacks();
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!driver_threads().waiting_host_functions.empty() && await_progress_until(deadline)) {
  }
  for (Worker& worker : driver_threads().workers) worker.await_posted_jobs(limit);
  driver_threads().callbacks.await_posted_jobs(limit);
}

bool has_callbacks_under_way() { return !driver_threads().callbacks.is_idle(); }

bool is_on_driver_thread() { return on_driver_thread; }

std::size_t driver_thread_count() { return started_driver_threads; }

void arm_idle_timer() { driver_threads().idle_timer.arm(); }

void set_alarm(Deadline time) { driver_threads().alarm.set(time); }

void end_idle_driver_threads() {
  executor().start_late_work();
  executor().advance();
  await_callbacks(callback_grace_time);
  DriverThreads& threads = driver_threads();
  std::size_t staying = started_driver_threads;
  if (threads.idle_timer.ask_to_end()) --staying;
  if (threads.alarm.ask_to_end()) --staying;
  if (threads.callbacks.ask_to_end()) --staying;
  for (Worker& worker : threads.workers) {
    if (worker.ask_to_end()) --staying;
  }
  const auto deadline = std::chrono::steady_clock::now() + thread_ending_time_limit;
  while (started_driver_threads > staying && await_progress_until(deadline)) {
  }
  const EndedThreads ended = std::exchange(immortal<EndedThreads>(), {});
  const MachineUnlock unlock;
  for (const pid_t thread : ended) {
    while (tgkill(getpid(), thread, 0) == 0 && std::chrono::steady_clock::now() < deadline)
      std::this_thread::yield();
  }
}

void forget_driver_threads() {
  immortal<DriverThreadSets>().emplace_back();
  on_driver_thread = false;
  started_driver_threads = 0;
  own_worker = newly_busy_worker = nullptr;
  has_inherited_jobs = true;
}

void skip_inherited_jobs() {
  if (!has_inherited_jobs) return;
  has_inherited_jobs = false;
  for (DriverThreads& threads : immortal<DriverThreadSets>()) {
    if (&threads == &driver_threads()) break;
    threads.callbacks.skip_jobs();
    for (Worker& worker : threads.workers) worker.skip_jobs();
    for (const Job& job : std::exchange(threads.waiting_host_functions, {})) {
      if (job.then_locked) job.then_locked();
    }
  }
}

}  // namespace gpumock::core
