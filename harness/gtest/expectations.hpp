// The fixture's side of expect_finding() and allow_findings().
#pragma once

#include <string>

namespace gpumock::detail {

void clear_expectations();
void waive_expected_findings();
// The reports of the findings that the test neither expects nor allows, which then count no more.
std::string take_unexpected_findings();
void dismiss_expected_findings();
// Fails the current test for each finding that it did not expect, and each that did not come.
void verify_expectations();

}  // namespace gpumock::detail
