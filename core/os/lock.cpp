#include "core/os/lock.hpp"

#include <atomic>
#include <mutex>
#include <thread>

#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr std::chrono::microseconds time_of_several_calls{3};
constexpr std::chrono::microseconds nap_time{100};
constexpr std::chrono::microseconds longest_spin{100};
constexpr int most_naps = 16;

// Not on the heap: ThreadSanitizer would see it made, but not the atomic that publishes it.
constinit std::mutex machine_mutex;
std::atomic<std::uint64_t> lock_turns = 0;  // how often the mutex has been taken

void (*machine_starter)() = nullptr;
// Libraries of stand-ins use the machine as it starts, while other threads still wait.
std::atomic<bool> machine_is_open = false;
thread_local bool is_starting_machine = false;
[[gnu::tls_model("initial-exec")]] thread_local bool may_nap = true;
[[gnu::tls_model("initial-exec")]] thread_local bool has_lock = false;

struct ProgressCondition : std::condition_variable {};
std::uint32_t threads_awaiting_progress = 0;

void count_turn() { lock_turns.store(lock_turn() + 1, std::memory_order_relaxed); }

[[gnu::cold]] void await_open_machine() {
  static std::once_flag once;
  if (is_starting_machine) return;
  std::call_once(once, [] {
    is_starting_machine = true;
    machine_starter();
    machine_is_open = true;
  });
}

// Threads that queue for the mutex hand it over at every call, with a system call and the
// machine's state each time. Beside a thread that calls without pause, it is quicker to stay away.
[[gnu::cold]] void lock_when_contended() {
  for (int nap = 0; may_nap && nap < most_naps; ++nap) {
    const std::uint64_t turns = lock_turns.load(std::memory_order_relaxed);
    const auto until = std::chrono::steady_clock::now() + time_of_several_calls;
    while (std::chrono::steady_clock::now() < until) continue;
    if (lock_turns.load(std::memory_order_relaxed) == turns) break;
    std::this_thread::sleep_for(nap_time);
    if (machine_mutex.try_lock()) return;
  }
  machine_mutex.lock();
}

}  // namespace

void start_at_first_lock(void (*start)()) { machine_starter = start; }

void lock_machine() {
  if (!machine_is_open.load(std::memory_order_acquire)) await_open_machine();
  if (!machine_mutex.try_lock()) lock_when_contended();
  has_lock = true;
  count_turn();
}

void unlock_machine() {
  has_lock = false;
  machine_mutex.unlock();
}

bool holds_machine_lock() { return has_lock; }

void never_nap_for_lock() { may_nap = false; }

std::uint64_t lock_turn() { return lock_turns.load(std::memory_order_relaxed); }

bool try_lock_machine_for(std::chrono::milliseconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!machine_mutex.try_lock()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(nap_time);
  }
  has_lock = true;
  count_turn();
  return true;
}

void spin_until_reached(const std::atomic<std::uint64_t>& counter, std::uint64_t target) {
  machine_mutex.unlock();
  for (const auto until = std::chrono::steady_clock::now() + longest_spin;
       std::chrono::steady_clock::now() < until; std::this_thread::yield()) {
    if (counter >= target && machine_mutex.try_lock()) return;
  }
  machine_mutex.lock();
}

void sleep_on(std::condition_variable& condition) {
  std::unique_lock lock(machine_mutex, std::adopt_lock);
  condition.wait(lock);
  static_cast<void>(lock.release());
  count_turn();
}

bool sleep_on(std::condition_variable& condition, Deadline deadline) {
  std::unique_lock lock(machine_mutex, std::adopt_lock);
  const std::cv_status status = condition.wait_until(lock, deadline);
  static_cast<void>(lock.release());
  count_turn();
  return status == std::cv_status::no_timeout;
}

void await_progress() {
  ++threads_awaiting_progress;
  sleep_on(immortal<ProgressCondition>());
  --threads_awaiting_progress;
}

bool await_progress_until(Deadline deadline) {
  ++threads_awaiting_progress;
  const bool is_in_time = sleep_on(immortal<ProgressCondition>(), deadline);
  --threads_awaiting_progress;
  return is_in_time;
}

void announce_progress() {
  if (threads_awaiting_progress != 0) immortal<ProgressCondition>().notify_all();
}

void forget_threads_awaiting_progress() {
  // They are recorded in the condition, and would never leave it.
  new (&immortal<ProgressCondition>()) ProgressCondition;
  threads_awaiting_progress = 0;
}

}  // namespace gpumock::core
