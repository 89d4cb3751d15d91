// The clean slate of a test. The first four take the machine's lock themselves.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gpumock::core {

void begin_test();
void end_test();
// One of several runs of a body, perhaps inside a test. It ends as a test does, but for its own
// objects and options alone, and leaves hooks and stand-ins in place.
void begin_round();
void end_round();

// After a test has set an option. If that injects faults, it is a finding when they never strike.
// Needs the lock.
void expect_strikes(std::string_view option, const std::string& value);

// What existed when the test began; zeros outside a test. Needs the lock.
struct TestStart {
  std::uint64_t last_object_id = 0;
  std::uint64_t last_task = 0;
};
TestStart test_start();
bool is_in_test();

}  // namespace gpumock::core
