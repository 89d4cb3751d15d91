#include "core/sim/stuck_waits.hpp"

#include <algorithm>
#include <list>

#include "core/config/options.hpp"
#include "core/os/lock.hpp"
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

struct Waiter {
  const std::function<bool()>* is_over;
  bool is_driver_thread;
};
struct Waiters : std::list<Waiter> {};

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
  if (thread_count() > stuck_threads + driver_thread_count()) return options().deadlock_time;
  return executor().polling_tasks() > 0 ? polled_word_grace : std::chrono::milliseconds{};
}

}  // namespace

bool await_unless_stuck(const std::function<bool()>& is_over) {
  auto& waiters = immortal<Waiters>();
  const auto self = waiters.insert(waiters.end(), {&is_over, is_on_driver_thread()});
  auto still_since = SteadyClock::now();
  std::uint64_t activity = timeline().changes();
  for (; !is_over(); executor().advance()) {
    const auto limit = patience();
    if (!limit || activity != timeline().changes()) still_since = SteadyClock::now();
    activity = timeline().changes();
    if (!limit || SteadyClock::now() - still_since < *limit) {
      const auto next_check = SteadyClock::now() + stuck_check_period;
      await_progress_until(limit ? std::min(next_check, still_since + *limit) : next_check);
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
  return is_over();
}

bool has_other_threads() {
  return thread_count() > immortal<Waiters>().size() + 1 + driver_thread_count();
}

void forget_waiting_threads() { immortal<Waiters>().clear(); }

}  // namespace gpumock::core
