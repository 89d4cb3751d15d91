#include "core/commands/driver_threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <list>
#include <thread>

#include "core/calls/call.hpp"
#include "core/commands/scheduler.hpp"
#include "core/process/machine.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr std::chrono::milliseconds callback_grace_time{100};

thread_local bool on_driver_thread = false;
std::size_t started_driver_threads = 0;

// The application's signals belong to its own threads, so all but the faults are blocked.
void start_driver_thread(std::function<void()> loop) {
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &previous);
  std::thread([loop = std::move(loop)] {
    pthread_setname_np(pthread_self(), "gpumock");
    on_driver_thread = true;
    const MachineLock lock;
    loop();
  }).detach();
  ++started_driver_threads;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

class Worker {
 public:
  void post(Job job) {
    if (posted_++ == 0) start_driver_thread([this] { serve(); });
    jobs_.push_back(std::move(job));
    wake_.notify_one();
  }

  bool is_idle() const { return done_ == posted_; }

  void await_posted_jobs(std::chrono::milliseconds limit) {
    // A job that outlasted one wait is likely to outlast the next.
    if (is_idle() || (overdue_ == done_ + 1 && limit <= callback_grace_time)) return;
    const std::uint64_t target = posted_;
    const auto deadline = std::chrono::steady_clock::now() + limit;
    while (done_ < target && await_progress_until(deadline)) {
    }
    if (done_ < target) overdue_ = done_ + 1;
  }

 private:
  [[noreturn]] void serve() {
    for (;;) {
      while (jobs_.empty()) sleep_on(wake_);
      const Job job = std::move(jobs_.front());
      jobs_.pop_front();
      {
        const MachineUnlock unlock;
        job.unlocked();
      }
      if (job.then_locked) job.then_locked();
      ++done_;
      announce_progress();
    }
  }

  std::deque<Job> jobs_;
  std::condition_variable wake_;
  std::uint64_t posted_ = 0;
  std::uint64_t done_ = 0;
  std::uint64_t overdue_ = 0;
};

class IdleTimer {
 public:
  void arm() {
    if (!std::exchange(started_, true)) start_driver_thread([this] { serve(); });
    if (!std::exchange(armed_, true) || period_ != options().idle_time) wake_.notify_one();
  }

 private:
  [[noreturn]] void serve() {
    for (;;) {
      while (!armed_) sleep_on(wake_);
      const std::uint64_t activity = scheduler().activity();
      period_ = options().idle_time;
      if (sleep_on(wake_, std::chrono::steady_clock::now() + period_)) continue;
      const bool may_run = options().schedule != Schedule::manual;
      if (may_run && scheduler().activity() == activity) scheduler().run_all();
      armed_ = may_run && scheduler().has_deferred_work();
    }
  }

  std::condition_variable wake_;
  std::chrono::milliseconds period_{};
  bool started_ = false;
  bool armed_ = false;
};

struct DriverThreads {
  Worker callbacks;
  std::list<Worker> host_functions;
  IdleTimer idle_timer;
};

// A fork adds a set. The parent's cannot be destroyed, since absent threads wait in it.
struct DriverThreadSets : std::list<DriverThreads> {
  DriverThreadSets() { emplace_back(); }
};

DriverThreads& driver_threads() { return immortal<DriverThreadSets>().back(); }

}  // namespace

void post_callback(Job job) { driver_threads().callbacks.post(std::move(job)); }

void post_destructor_callback(std::function<void()> callback) {
  Call* call = Call::current();
  if (call && call->is_releasing() && driver_threads().callbacks.is_idle()) {
    call->after_unlock(std::move(callback));
  } else {
    post_callback({std::move(callback)});
  }
}

void run_host_function(Job job) {
  auto& workers = driver_threads().host_functions;
  const auto idle = std::ranges::find_if(workers, &Worker::is_idle);
  (idle == workers.end() ? workers.emplace_back() : *idle).post(std::move(job));
}

void grant_callbacks_grace() {
  if (!on_driver_thread) driver_threads().callbacks.await_posted_jobs(callback_grace_time);
}

void await_callbacks(std::chrono::milliseconds limit) {
  if (on_driver_thread) return;
  for (Worker& worker : driver_threads().host_functions) worker.await_posted_jobs(limit);
  driver_threads().callbacks.await_posted_jobs(limit);
}

bool has_callbacks_under_way() { return !driver_threads().callbacks.is_idle(); }

bool is_on_driver_thread() { return on_driver_thread; }

std::size_t driver_thread_count() { return started_driver_threads; }

void arm_idle_timer() { driver_threads().idle_timer.arm(); }

void forget_driver_threads() {
  immortal<DriverThreadSets>().emplace_back();
  on_driver_thread = false;
  started_driver_threads = 0;
}

}  // namespace gpumock::core
