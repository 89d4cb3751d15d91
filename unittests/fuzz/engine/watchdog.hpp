#pragma once

#include <cstdint>

namespace gpumock::fuzz {

struct Limits {
  std::uint64_t patience_seconds = 60;
  std::uint64_t resident_megabytes = 1024;
};

// From now on a crash, a sanitizer's report, a hang, or too much memory or too many threads ends
// the process with the seed and each thread's last calls. Call it before the fakes start: they pass
// on the faults that are not theirs to the handlers that they find.
void start_watchdog(const Limits& limits);

// The most that the watchdog has seen at once.
std::uint64_t peak_thread_count();

}  // namespace gpumock::fuzz
