// The fixture's side of expect_finding() and allow_findings().
#pragma once

namespace gpumock::detail {

void clear_expectations();
void waive_expected_findings();
// Fails the current test for each finding that it did not expect, and each that did not come.
void verify_expectations();

}  // namespace gpumock::detail
