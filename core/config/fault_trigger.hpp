// What sets an injected fault off: NAME[@N], where the name is a function's or a kind of command's.
#pragma once

#include <atomic>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace gpumock::core {

struct FaultTrigger {
  std::string_view name;
  std::uint64_t nth = 0;  // counted from the next one; 0 for every one

  // The number of the chosen call or command, when `so_far` of them have been counted.
  std::uint64_t number_after(std::uint64_t so_far) const;
};

// `counted` is what N counts, for the message. Throws InputError.
FaultTrigger parse_fault_trigger(std::string_view text, std::string_view counted);

// The faults that the running test has injected and that have yet to strike, as it wrote them. It
// needs the lock.
std::set<std::string>& unstruck_faults();

// Once set it stays so, since options that are saved and restored bring their faults back.
extern std::atomic<bool> any_fault_was_parsed;

// Until this is true, no call or command is made to fail, and no device is lost.
inline bool faults_are_possible() { return any_fault_was_parsed.load(std::memory_order_relaxed); }

}  // namespace gpumock::core
