// The one lock of the simulated machine. Unless a comment says otherwise, everything in core that
// changes state needs it.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>

namespace gpumock::core {

// Runs once, before the lock is first given to anyone but `start` itself.
void start_at_first_lock(void (*start)());

void lock_machine();
void unlock_machine();
// For what may interrupt the driver's own code: a signal handler, or a hook in the C library.
bool holds_machine_lock();
// For a thread that must not seem asleep while the lock is free.
void never_nap_for_lock();
// Rises, from 1, whenever a thread takes the lock or wakes with it.
std::uint64_t lock_turn();

class MachineLock {
 public:
  MachineLock() { lock_machine(); }
  MachineLock(const MachineLock&) = delete;
  MachineLock& operator=(const MachineLock&) = delete;
  ~MachineLock() { unlock_machine(); }
};

template <typename Function>
auto with_lock(Function&& function) {
  const MachineLock lock;
  return function();
}

// Around the application's code, which may block or call back in.
class MachineUnlock {
 public:
  MachineUnlock() { unlock_machine(); }
  MachineUnlock(const MachineUnlock&) = delete;
  MachineUnlock& operator=(const MachineUnlock&) = delete;
  ~MachineUnlock() { lock_machine(); }
};

// `work` must not touch the machine. Afterwards, any object that the caller does not keep by a Ref
// may be gone, and any that it does may be dead.
template <typename Work>
auto without_lock(const Work& work) {
  const MachineUnlock unlock;
  return work();
}

// For a crash, which may have struck while the lock was held.
bool try_lock_machine_for(std::chrono::milliseconds limit);

using Deadline = std::chrono::steady_clock::time_point;

// For a counter that another thread is about to raise, since waking a sleeper takes far longer.
// Releases the lock meanwhile, and gives up soon.
void spin_until_reached(const std::atomic<std::uint64_t>& counter, std::uint64_t target);

// These release the lock meanwhile, may wake early, and return false once the deadline has passed.
void sleep_on(std::condition_variable& condition);
bool sleep_on(std::condition_variable& condition, Deadline deadline);
void await_progress();
bool await_progress_until(Deadline deadline);
// A task or a callback has finished.
void announce_progress();

// In a forked child, where they do not exist.
void forget_threads_awaiting_progress();

}  // namespace gpumock::core
