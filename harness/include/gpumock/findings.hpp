// Reading and expecting findings.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace gpumock {

struct Frame {
  std::string function;
  std::string file;
  std::string library;
  int line = 0;
};

struct Stack {
  std::string label;  // "created at"
  std::vector<Frame> frames;
};

struct Finding {
  std::uint64_t id = 0;
  std::string rule;
  std::string severity;
  std::string api;
  std::string function;
  std::string message;
  std::string report;
  std::uint64_t count = 0;
  std::vector<Stack> stacks;
};

std::ostream& operator<<(std::ostream& out, const Finding& finding);

using FindingMatcher = testing::Matcher<const Finding&>;

FindingMatcher IsFinding(const std::string& rule);
FindingMatcher IsFinding(const std::string& rule, const testing::Matcher<std::string>& message);

// The test's findings so far. They still fail it, unless they are taken or expected.
std::vector<Finding> findings();
// Returns the same findings, and marks them as expected.
std::vector<Finding> take_findings();
// Runs the leak check now, and returns its findings, marked as expected.
std::vector<Finding> take_leaks();

// The test must have raised such a finding by its end, leaks included.
void expect_finding(const std::string& rule);
void expect_finding(const FindingMatcher& matcher);
// The test may raise any number of these.
void allow_findings(const std::string& rule);
void allow_findings(const FindingMatcher& matcher);

namespace detail {
// Notes the findings that exist when it is made, to tell which ones a statement adds.
class FindingWatch {
 public:
  FindingWatch();
  testing::AssertionResult take_new(const std::string& rule) const;
  testing::AssertionResult take_new(const FindingMatcher& matcher) const;

 private:
  std::vector<Finding> before_;
};
}  // namespace detail
}  // namespace gpumock

// The statement must raise a finding of this rule, or one that this matcher accepts.
// EXPECT_FINDING("double-release", clReleaseMemObject(buffer));
#define EXPECT_FINDING(rule_or_matcher, ...)                                    \
  do {                                                                          \
    const ::gpumock::detail::FindingWatch gpumock_watch;                        \
    __VA_ARGS__;                                                                \
    EXPECT_TRUE(gpumock_watch.take_new(rule_or_matcher)) << "in " #__VA_ARGS__; \
  } while (false)
