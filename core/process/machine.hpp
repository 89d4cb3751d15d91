// The one simulated machine of a process: its lock and its options. Unless a comment says
// otherwise, everything in core that changes state needs this lock.
#pragma once

#include <chrono>
#include <condition_variable>

#include "core/config/options.hpp"

namespace gpumock::core {

// The first use reads the GPUMOCK_* variables, and ends the process with status 2 if one is wrong.
void lock_machine();
void unlock_machine();

class MachineLock {
 public:
  MachineLock() { lock_machine(); }
  MachineLock(const MachineLock&) = delete;
  MachineLock& operator=(const MachineLock&) = delete;
  ~MachineLock() { unlock_machine(); }
};

template <typename Function>
auto with_lock(Function function) {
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

// For a crash, which may have struck while the lock was held.
bool try_lock_machine_for(std::chrono::milliseconds limit);

using Deadline = std::chrono::steady_clock::time_point;

// These release the lock meanwhile, may wake early, and return false once the deadline has passed.
void sleep_on(std::condition_variable& condition);
bool sleep_on(std::condition_variable& condition, Deadline deadline);
void await_progress();
bool await_progress_until(Deadline deadline);
// A task or a callback has finished.
void announce_progress();

extern const Options* running_options;
inline const Options& options() { return *running_options; }
inline bool is_tracing() { return !options().trace_file.empty(); }
// Throws InputError.
void change_option(std::string_view name, const std::string& value);
void restore_options(const Options& earlier);
// The options for a fake that builds its platforms. From then on they cannot be reshaped.
const Options& fix_machine_shape();

}  // namespace gpumock::core
