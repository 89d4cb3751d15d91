// The system's threads. These need no lock.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>

namespace gpumock::core {

// The application's signals belong to its own threads, so this one blocks all but the faults.
void start_detached_thread(std::function<void()> body);

// Those of the application and the driver's own; SIZE_MAX if the system does not say.
std::size_t thread_count();

struct SystemThread {
  pid_t id = 0;  // 0 for none
  clockid_t clock{};

  static SystemThread current();
  std::chrono::nanoseconds cpu_time() const;
  bool is_asleep() const;
};

}  // namespace gpumock::core
