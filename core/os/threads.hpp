// The system's threads. These need no lock.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <span>

#include "core/os/process_memory.hpp"

namespace gpumock::core {

// The application's signals belong to its own threads, so this one blocks all but the faults.
void start_detached_thread(std::function<void()> body);

// Runs `body(1)` to `body(count - 1)` on such threads, and `body(0)` on this one, and waits for
// all. Returns false, with none run, if the system gives no more threads.
bool run_side_by_side(std::size_t count, const std::function<void(std::size_t)>& body);
inline constexpr std::size_t largest_usual_stack = std::size_t{8} << 20;
// Empty if the system does not say. A fiber runs on another.
MemorySpan own_stack();
// Runs `body` on this thread if that has so many bytes of stack left, and else on one that has.
void run_with_stack(std::size_t bytes, const std::function<void()>& body);
// Those that this thread may run on.
std::size_t usable_processors();

// Those of the application and the driver's own; SIZE_MAX if the system does not say.
std::size_t thread_count();
// Whether a thread of the application's, other than these, is running or will wake by itself: it
// sleeps, waits for input or has a time-out, rather than waiting for another thread.
bool may_another_thread_act(std::span<const pid_t> except);
bool has_debugger();

struct SystemThread {
  pid_t id = 0;  // 0 for none
  clockid_t clock{};

  static SystemThread current();
  std::chrono::nanoseconds cpu_time() const;
  bool is_asleep() const;
};

}  // namespace gpumock::core
