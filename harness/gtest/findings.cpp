#include <algorithm>
#include <ostream>
#include <span>

#include <gpumock/control.h>
#include <gpumock/findings.hpp>
#include <gpumock/fixture.hpp>

#include "harness/gtest/collect.hpp"
#include "harness/gtest/expectations.hpp"

namespace gpumock {
namespace {

struct FindingExpectation {
  FindingMatcher matcher;
  bool is_required;
};

std::vector<FindingExpectation>& finding_expectations() {
  static std::vector<FindingExpectation> all;
  return all;
}

Finding finding_from(const gpumock_finding& view) {
  Finding finding{view.id,      view.rule,   view.severity, view.api, view.function,
                  view.message, view.report, view.count,    {}};
  for (const gpumock_stack& stack : std::span(view.stacks, view.stack_count)) {
    finding.stacks.push_back({stack.label, {}});
    for (const gpumock_frame& frame : std::span(stack.frames, stack.frame_count)) {
      finding.stacks.back().frames.push_back(
          {frame.function, frame.file, frame.library, frame.line});
    }
  }
  return finding;
}

std::vector<Finding> all_findings() {
  return detail::collect(gpumock_visit_findings, finding_from);
}

std::vector<Finding> dismissed(std::vector<Finding> found) {
  for (const Finding& finding : found) gpumock_dismiss_finding(finding.id);
  return found;
}

std::string description_of(const FindingMatcher& matcher) {
  return testing::DescribeMatcher<const Finding&>(matcher);
}

bool is_expected(const Finding& finding) {
  return std::ranges::any_of(finding_expectations(), [&](const FindingExpectation& expectation) {
    return expectation.matcher.Matches(finding);
  });
}

// The line that the report leads with, so that an editor jumps to the bug rather than to the
// harness.
Frame place_of(const Finding& finding) {
  for (const Stack& stack : finding.stacks) {
    const auto known = std::ranges::find_if(stack.frames, [&](const Frame& frame) {
      // A frame that is folded has no column of its own.
      const std::string column =
          "  " + frame.file.substr(frame.file.rfind('/') + 1) + ':' + std::to_string(frame.line);
      return frame.line > 0 && !frame.file.starts_with("/usr/") &&
             finding.report.find(column) != std::string::npos;
    });
    if (known != stack.frames.end()) return *known;
  }
  const testing::TestInfo* test = testing::UnitTest::GetInstance()->current_test_info();
  return test ? Frame{"", test->file(), "", test->line()} : Frame{"", __FILE__, "", __LINE__};
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Finding& finding) {
  return out << finding.report;
}

FindingMatcher IsFinding(const std::string& rule) {
  detail::throw_if_failed(gpumock_check_rule(rule.c_str()));
  return testing::Field("rule", &Finding::rule, rule);
}

FindingMatcher IsFinding(const std::string& rule, const testing::Matcher<std::string>& message) {
  return testing::AllOf(IsFinding(rule), testing::Field("message", &Finding::message, message));
}

std::vector<Finding> findings() {
  detail::skip_unless_checked("findings()");
  return all_findings();
}

std::vector<Finding> take_findings() { return dismissed(findings()); }

std::vector<Finding> take_leaks() {
  detail::skip_unless_checked("take_leaks()");
  gpumock_check_leaks();
  std::vector<Finding> leaks = all_findings();
  std::erase_if(leaks, [](const Finding& finding) { return finding.rule != "leak"; });
  return dismissed(leaks);
}

void expect_finding(const std::string& rule) { expect_finding(IsFinding(rule)); }

void expect_finding(const FindingMatcher& matcher) {
  detail::skip_unless_checked("expect_finding()");
  finding_expectations().push_back({matcher, true});
}

void allow_findings(const std::string& rule) { allow_findings(IsFinding(rule)); }

void allow_findings(const FindingMatcher& matcher) {
  finding_expectations().push_back({matcher, false});
}

namespace detail {

FindingWatch::FindingWatch() {
  skip_unless_checked("EXPECT_FINDING");
  before_ = all_findings();
}

testing::AssertionResult FindingWatch::take_new(const std::string& rule) const {
  return take_new(IsFinding(rule));
}

testing::AssertionResult FindingWatch::take_new(const FindingMatcher& matcher) const {
  bool was_raised = false;
  for (const Finding& finding : all_findings()) {
    const auto earlier = std::ranges::lower_bound(before_, finding.id, {}, &Finding::id);
    const bool is_new = earlier == before_.end();
    if ((!is_new && earlier->count == finding.count) || !matcher.Matches(finding)) continue;
    was_raised = true;
    // One that it folded into also stands for a mistake that nobody expected.
    if (is_new) gpumock_dismiss_finding(finding.id);
  }
  if (was_raised) return testing::AssertionSuccess();
  if (gpumock_could_miss(description_of(matcher).c_str()) != 0) skip_unless_fake("this finding");
  return testing::AssertionFailure() << "no new finding " << description_of(matcher);
}

void clear_expectations() { finding_expectations().clear(); }

void waive_expected_findings() {
  for (FindingExpectation& expectation : finding_expectations()) expectation.is_required = false;
}

std::string take_unexpected_findings() {
  std::string reports;
  for (const Finding& finding : all_findings()) {
    if (is_expected(finding)) continue;
    reports += finding.report;
    gpumock_dismiss_finding(finding.id);
  }
  return reports;
}

void dismiss_expected_findings() {
  for (const Finding& finding : all_findings()) {
    if (is_expected(finding)) gpumock_dismiss_finding(finding.id);
  }
}

void verify_expectations() {
  // A test that stopped early could not release what it held, nor raise what it expected.
  const bool stopped_early = testing::Test::IsSkipped() || testing::Test::HasFatalFailure();
  const std::vector<Finding> raised = all_findings();
  for (const Finding& finding : raised) {
    const bool is_left_undone = finding.rule == "leak" || finding.rule == "fault-not-struck";
    if ((stopped_early && is_left_undone) || is_expected(finding)) {
      gpumock_dismiss_finding(finding.id);
    } else {
      const Frame place = place_of(finding);
      ADD_FAILURE_AT(place.file.c_str(), place.line) << finding.report;
    }
  }
  for (const FindingExpectation& expectation : finding_expectations()) {
    if (!expectation.is_required || stopped_early) continue;
    if (std::ranges::any_of(raised, testing::Matches(expectation.matcher))) continue;
    if (gpumock_could_miss(description_of(expectation.matcher).c_str()) != 0) {
      [] { GTEST_SKIP() << "the expected finding needs the fake driver"; }();
    } else {
      const Frame place = place_of({});
      ADD_FAILURE_AT(place.file.c_str(), place.line)
          << "The test expected a finding " << description_of(expectation.matcher);
    }
  }
  clear_expectations();
}

}  // namespace detail
}  // namespace gpumock
