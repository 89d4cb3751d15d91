#include <cstdlib>
#include <string>

#include <gpumock/control.h>
#include <gpumock/fixture.hpp>
#include <gpumock/sweep.hpp>

#include "harness/gtest/contexts.hpp"
#include "harness/gtest/expectations.hpp"
#include "harness/gtest/failures.hpp"

namespace gpumock {
namespace {

std::string complaints_about(const std::function<void()>& body, bool exceptions_fail) {
  const auto contexts = detail::read_context_stack();
  std::string complaints = detail::failures_of(body, exceptions_fail);
  if (detail::read_context_stack() != contexts) complaints += "it left the context stack changed\n";
  return complaints;
}

const char* run_trial(void* body) {
  static std::string complaints;
  gpumock_begin_round();
  try {
    complaints = complaints_about(*static_cast<const std::function<void()>*>(body), false);
  } catch (const testing::AssertionException&) {
    // A skip, which the last run makes again where it counts.
  }
  gpumock_end_round();
  detail::dismiss_expected_findings();
  return complaints.empty() ? nullptr : complaints.c_str();
}

}  // namespace

testing::AssertionResult sweep_faults(const std::function<void()>& body) {
  detail::skip_unless_checked("sweep_faults()");
  // A replay is for a debugger, which would not follow the forks.
  const char* replayed = std::getenv("GPUMOCK_FAIL");
  const bool is_replay = replayed && *replayed != '\0';
  std::string report;
  if (!is_replay &&
      gpumock_sweep_faults(run_trial, const_cast<std::function<void()>*>(&body)) != GPUMOCK_OK) {
    report = gpumock_last_error();
    if (report.find("--fail") != std::string::npos) {
      report += "To replay one, run this test with GPUMOCK_FAIL set to what follows --fail.\n";
    }
  }
  const std::string complaints = complaints_about(body, /*exceptions_fail=*/!is_replay);
  if (!complaints.empty()) report += "in this process:\n" + complaints;
  if (report.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\n" << report;
}

}  // namespace gpumock
