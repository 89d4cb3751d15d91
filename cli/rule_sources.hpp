// The files that `gpumock explain` prints from. They are embedded, so it needs none installed.
#pragma once

#include <span>
#include <string_view>

namespace gpumock::cli {

struct RuleExample {
  std::string_view rule;
  std::string_view source;
};

// docs/rules.md
std::string_view rules_page();
// examples/rules/RULE.c
std::span<const RuleExample> rule_examples();

}  // namespace gpumock::cli
