#include "core/sim/stuck_waits.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <list>
#include <set>

#include "core/config/options.hpp"
#include "core/os/lock.hpp"
#include "core/os/sanitizers.hpp"
#include "core/report/current_call.hpp"
#include "core/report/findings.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/sim/executor.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

using SteadyClock = std::chrono::steady_clock;

// Threads end, and polled words change, with no call that would wake a waiter.
constexpr std::chrono::milliseconds stuck_check_period{50};
constexpr std::chrono::milliseconds polled_word_grace{500};
constexpr std::size_t max_named_links = 8;

struct Waiter {
  const std::function<bool()>* is_over;
  bool is_driver_thread;
};
struct Waiters : std::list<Waiter> {};

const pid_t loading_process = getpid();

// ThreadSanitizer starts a thread of its own along with the program's second. A fork may lose it.
std::size_t without_sanitizers_thread(std::size_t threads) {
  const bool has_one = has_thread_sanitizer() && threads > 1 && getpid() == loading_process;
  return has_one ? threads - 1 : threads;
}

std::size_t thread_count() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("Threads:"))
      return without_sanitizers_thread(std::stoul(line.substr(line.find(':') + 1)));
  }
  return SIZE_MAX;
}

// How long a standstill must last to count as a deadlock; empty while the driver itself is busy.
std::optional<std::chrono::milliseconds> patience() {
  std::size_t stuck_driver_threads = 0;
  std::size_t stuck_threads = 0;
  for (const Waiter& waiter : immortal<Waiters>()) {
    if ((*waiter.is_over)()) return std::nullopt;
    ++(waiter.is_driver_thread ? stuck_driver_threads : stuck_threads);
  }
  // A callback or a host function may take as long as it likes.
  const std::size_t busy = executor().working_tasks() + (has_callbacks_under_way() ? 1 : 0);
  if (busy > stuck_driver_threads) return std::nullopt;
  if (thread_count() > stuck_threads + driver_thread_count()) return options().deadlock_time;
  return executor().polling_tasks() > 0 ? polled_word_grace : std::chrono::milliseconds{};
}

const Task* first_unfinished_need(const Task& task) {
  for (const Ref<Task>& need : task.needs()) {
    if (!need->is_finished()) return need.get();
  }
  return nullptr;
}

const Identity& with_latest_label(const Identity& remembered) {
  for (const Object* object : Object::all_live()) {
    if (object->identity().id == remembered.id) return object->identity();
  }
  return remembered;
}

bool share_queue(const Task* a, const Task* b) { return a && b && a->queue() == b->queue(); }

}  // namespace

bool await_unless_stuck(const std::function<bool()>& is_over) {
  auto& waiters = immortal<Waiters>();
  const auto self = waiters.insert(waiters.end(), {&is_over, is_on_driver_thread()});
  auto still_since = SteadyClock::now();
  std::uint64_t activity = executor().activity();
  for (; !is_over(); executor().advance()) {
    const auto limit = patience();
    if (!limit || activity != executor().activity()) still_since = SteadyClock::now();
    activity = executor().activity();
    if (!limit || SteadyClock::now() - still_since < *limit) {
      const auto next_check = SteadyClock::now() + stuck_check_period;
      await_progress_until(limit ? std::min(next_check, still_since + *limit) : next_check);
    } else if (executor().has_deferred_work()) {
      // Its callbacks may be what ends this wait.
      executor().run_all();
    } else {
      break;
    }
  }
  waiters.erase(self);
  return is_over();
}

void forget_waiting_threads() { immortal<Waiters>().clear(); }

void report_deadlock(const Task& awaited) {
  std::vector<Evidence> evidence{{"waited at", current_site()}};
  std::string chain;
  std::set<const Task*> seen;
  std::size_t links = 0;
  const Task* previous = nullptr;
  const Task* task = &awaited;
  for (; task && seen.insert(task).second;) {
    const Task* next = first_unfinished_need(*task);
    // Of a run of commands on one queue, the first and the last tell the story.
    const bool is_inner = task->queue() && share_queue(previous, task) && share_queue(task, next);
    if (!is_inner && (++links <= max_named_links || !next)) {
      if (previous)
        chain += links > max_named_links + 1 ? ", and so on, for " : ", which waits for ";
      if (task->queue()) {
        chain += task->activity()->describe();
        task->activity()->add_to(evidence);
      } else if (const Identity* subject = task->subject()) {
        chain += with_latest_label(*subject).describe();
        evidence.push_back({"created at", subject->created});
      } else {
        chain += "a signal";
      }
    }
    previous = std::exchange(task, next);
  }
  const char* cause = task                ? ", which closes a circle"
                      : previous->queue() ? ", which waits for something that never happens"
                                          : ", which nothing has signalled or will";
  const bool has_other_threads =
      thread_count() > immortal<Waiters>().size() + 1 + driver_thread_count();
  raise(Rule::deadlock,
        fmt::format("this call waits for {}{}{}", chain, cause,
                    has_other_threads
                        ? fmt::format("; no other thread has helped in {} ms (see deadlock-ms)",
                                      options().deadlock_time.count())
                        : ""),
        evidence);
}

}  // namespace gpumock::core
