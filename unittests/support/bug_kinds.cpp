#include "unittests/support/bug_kinds.hpp"

#include <algorithm>

#include <gpumock/control.h>
#include <gpumock/findings.hpp>
#include <gpumock/fixture.hpp>

namespace gpumock::tests {
namespace {

void check_under_each_schedule(const std::vector<std::string>& rules,
                               const std::function<void()>& program) {
  const std::pair<const char*, const char*> schedules[] = {
      {"eager", "1"}, {"lazy", "1"}, {"random", "1"}, {"random", "2"}, {"random", "3"}};
  for (const auto& [schedule, seed] : schedules) {
    SCOPED_TRACE(std::string(rules.empty() ? "repaired, " : "buggy, ") + schedule + " " + seed);
    gpumock_begin_round();
    set_option("schedule", schedule);
    set_option("seed", seed);
    program();
    gpumock_end_round();
    const std::vector<Finding> raised = take_findings();
    for (const std::string& rule : rules) {
      EXPECT_NE(std::ranges::count(raised, rule, &Finding::rule), 0) << "no " << rule;
    }
    for (const Finding& finding : raised) {
      const bool is_side_effect = !rules.empty() && finding.severity == "warning";
      EXPECT_TRUE(is_side_effect || std::ranges::count(rules, finding.rule) != 0) << finding;
    }
  }
}

}  // namespace

void check_bug_kind(const std::vector<std::string>& rules,
                    const std::function<void(bool buggy)>& program) {
  check_under_each_schedule(rules, [&] { program(true); });
  check_legal([&] { program(false); });
}

void check_legal(const std::function<void()>& program) { check_under_each_schedule({}, program); }

}  // namespace gpumock::tests
