// Testing every error path.
#pragma once

#include <gtest/gtest.h>

#include <functional>

namespace gpumock {

// Fails each driver call of `body` that can fail, one at a time, and reports those that lead to a
// leak, a finding, a changed context stack, a failed assertion, a crash or a hang. The body may
// throw. Those runs are in forked processes, so it must start any threads that it needs itself.
// Last, it runs once in this process, with no fault but those of GPUMOCK_FAIL.
//   EXPECT_TRUE(gpumock::sweep_faults([] { Solver solver; solver.step(); }));
[[nodiscard]] testing::AssertionResult sweep_faults(const std::function<void()>& body);

}  // namespace gpumock
