#include "core/sim/stuck_waits.hpp"

#include <unistd.h>

#include <algorithm>
#include <list>
#include <vector>

#include "core/config/options.hpp"
#include "core/order/deadlock.hpp"
#include "core/os/lock.hpp"
#include "core/os/shared_pages.hpp"
#include "core/os/threads.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/sim/executor.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

using SteadyClock = std::chrono::steady_clock;

// Threads end, and polled words change, with no call that would wake a waiter.
constexpr std::chrono::milliseconds stuck_check_period{50};
constexpr std::chrono::milliseconds polled_word_grace{500};
// Nothing tells a thread that will signal after a long time from one that only ticks. So the wait
// goes on, as on a real driver, unless the user has set a limit. These are multiples of that limit.
constexpr int patience_before_a_note = 6;
constexpr int patience_with_active_threads = 60;

struct Waiter {
  const std::function<bool()>* is_over;
  bool is_driver_thread;
  pid_t thread = gettid();
};
struct Waiters : std::list<Waiter> {};

bool may_wait_for_peer() { return executor().polling_tasks() > 0 && SharedPages::may_have_peer(); }

// How long a standstill must last to count as a deadlock; empty while the driver itself is busy.
std::optional<std::chrono::milliseconds> patience() {
  std::size_t stuck_driver_threads = 0;
  std::size_t stuck_threads = 0;
  for (const Waiter& waiter : immortal<Waiters>()) {
    if ((*waiter.is_over)()) return std::nullopt;
    ++(waiter.is_driver_thread ? stuck_driver_threads : stuck_threads);
  }
  // A callback or a host function may take as long as it likes.
  const std::size_t busy = executor().busy_tasks() + (has_callbacks_under_way() ? 1 : 0);
  if (busy > stuck_driver_threads) return std::nullopt;
  if (may_wait_for_peer() || thread_count() > stuck_threads + driver_thread_count())
    return options().deadlock_time;
  return executor().polling_tasks() > 0 ? std::min(polled_word_grace, options().deadlock_time)
                                        : std::chrono::milliseconds{};
}

bool has_active_thread() {
  // What another process is doing cannot be seen.
  if (may_wait_for_peer()) return true;
  std::vector<pid_t> waiting;
  for (const Waiter& waiter : immortal<Waiters>()) waiting.push_back(waiter.thread);
  return without_lock([&] { return may_another_thread_act(waiting); });
}

}  // namespace

bool drop_finished(std::span<const Ref<Task>>& tasks) {
  while (!tasks.empty() && tasks.front()->is_finished()) tasks = tasks.subspan(1);
  return tasks.empty();
}

const Task* await_unless_stuck(std::span<const Ref<Task>> tasks) {
  const std::function<bool()> is_over = [&] { return drop_finished(tasks); };
  bool has_noted = false;
  auto& waiters = immortal<Waiters>();
  const auto self = waiters.insert(waiters.end(), {&is_over, is_on_driver_thread()});
  auto still_since = SteadyClock::now();
  auto quiet_since = still_since;  // the other threads too
  std::uint64_t activity = timeline().changes();
  for (; !is_over(); executor().advance()) {
    // One of them may be what ends this wait.
    executor().start_late_callbacks();
    const bool is_time_to_look =
        SteadyClock::now() - quiet_since >= std::min(stuck_check_period, options().deadlock_time);
    const bool may_be_helped = is_time_to_look && has_active_thread();
    const auto limit = patience();
    const auto now = SteadyClock::now();
    if (!limit || activity != timeline().changes()) still_since = quiet_since = now;
    activity = timeline().changes();
    if (is_over()) break;
    if (may_be_helped && limit) {
      const auto standstill = now - still_since;
      if (!options().gives_up_on_active_threads ||
          standstill < *limit * patience_with_active_threads)
        quiet_since = now;
      if (standstill >= options().deadlock_time * patience_before_a_note &&
          !std::exchange(has_noted, true))
        note_long_wait(*tasks.front());
    }
    if (!limit || now - quiet_since < *limit) {
      const auto next_check = now + stuck_check_period;
      await_progress_until(limit ? std::min(next_check, quiet_since + *limit) : next_check);
    } else if (executor().has_deferred_work()) {
      // Its callbacks may be what ends this wait.
      executor().run_all();
    } else if (executor().give_up_stuck_kernels()) {
      await_progress_until(SteadyClock::now() + stuck_check_period);
    } else {
      break;
    }
  }
  waiters.erase(self);
  return is_over() ? nullptr : tasks.front().get();
}

bool has_other_threads() {
  return thread_count() > immortal<Waiters>().size() + 1 + driver_thread_count();
}

void forget_waiting_threads() { immortal<Waiters>().clear(); }

}  // namespace gpumock::core
