// The clean slate of a test. These two take the machine's lock themselves.
#pragma once

#include <cstdint>

namespace gpumock::core {

void begin_test();
void end_test();

// What existed when the test began; zeros outside a test. Needs the lock.
struct TestStart {
  std::uint64_t last_object_id = 0;
  std::uint64_t last_task = 0;
};
TestStart test_start();
bool is_in_test();

}  // namespace gpumock::core
