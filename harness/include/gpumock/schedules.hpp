// Running one body under many schedules.
#pragma once

#include <gtest/gtest.h>

#include <functional>

namespace gpumock {

// Runs `body` under the eager and lazy schedules, and the random one with each seed from 1. It
// stops at the first run with a failed assertion, a leak or an unexpected finding, and says how to
// replay that: with GPUMOCK_SCHEDULE set, and on a real driver, the body runs just once.
//   EXPECT_TRUE(gpumock::under_many_schedules([&] { pipeline.run(); }));
[[nodiscard]] testing::AssertionResult under_many_schedules(const std::function<void()>& body,
                                                            unsigned seeds = 20);

}  // namespace gpumock
