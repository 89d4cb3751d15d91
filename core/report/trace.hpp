// The `trace` option: calls, commands, dependencies and findings in Chrome's trace format.
// The file is valid JSON after every event, so it survives a crash, and processes can share it.
#pragma once

#include <cstdint>
#include <string>

namespace gpumock::core {

struct Finding;

// Where a slice begins, for the arrows that leave it.
struct TraceMark {
  std::uint64_t track = 0;
  std::uint64_t nanoseconds = 0;
};

// Empties the file. Throws InputError.
void start_trace_file(const std::string& path);

// Now, on this thread's track.
TraceMark trace_mark();

void trace_finding(const Finding& finding);

}  // namespace gpumock::core
