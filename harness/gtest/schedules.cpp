#include <cstdlib>
#include <string>

#include <gpumock/control.h>
#include <gpumock/fixture.hpp>
#include <gpumock/schedules.hpp>

#include "harness/gtest/expectations.hpp"
#include "harness/gtest/failures.hpp"

namespace gpumock {
namespace {

std::string replay_variables() {
  const std::string schedule = gpumock_get_option("schedule");
  const std::string seed = gpumock_get_option("seed");
  return "GPUMOCK_SCHEDULE=" + schedule + (schedule == "random" ? " GPUMOCK_SEED=" + seed : "");
}

// With no schedule, the options stay as they are.
testing::AssertionResult run_round(const std::function<void()>& body, const char* schedule,
                                   unsigned seed = 1) {
  gpumock_begin_round();
  if (schedule) {
    set_option("schedule", schedule);
    set_option("seed", std::to_string(seed));
  }
  const std::string replay = replay_variables();
  std::string problems = detail::failures_of(body, /*exceptions_fail=*/true);
  gpumock_end_round();
  problems += detail::take_unexpected_findings();
  if (problems.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "replay this with " << replay << "\n" << problems;
}

}  // namespace

testing::AssertionResult under_many_schedules(const std::function<void()>& body, unsigned seeds) {
  if (!on_fake()) {
    body();
    return testing::AssertionSuccess();
  }
  // What the test did before is no fault of a schedule.
  if (const std::string earlier = detail::take_unexpected_findings(); !earlier.empty()) {
    return testing::AssertionFailure() << "before the body ran:\n" << earlier;
  }
  const char* chosen = std::getenv("GPUMOCK_SCHEDULE");
  if (chosen && *chosen != '\0') return run_round(body, nullptr);
  testing::AssertionResult result = run_round(body, "eager");
  if (result) result = run_round(body, "lazy");
  for (unsigned seed = 1; result && seed <= seeds; ++seed) result = run_round(body, "random", seed);
  return result;
}

}  // namespace gpumock
