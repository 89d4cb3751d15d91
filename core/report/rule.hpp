// The rules. Their ids are stable: users name them in tests and suppression files.
#pragma once

#include <cstdint>
#include <string_view>

namespace gpumock::core {

enum class Rule : std::uint8_t {
  leak,
  double_release,
  use_after_release,
  invalid_handle,
  wrong_context,
  wrong_platform,
  destroyed_in_use,
  host_memory_changed,
  out_of_bounds,
  device_pointer_on_host,
  race,
  deadlock,
  capture_violation,
  unsafe_lookup,
  kernel_not_run,
  kernel_fault,
  kernel_race,
  uninitialized_read,
  use_after_fork,
  kept_at_exit,
  unflushed_wait,
  after_shutdown,
  invalid_call,
  unsupported_call,
  fault_not_struck,
};

enum class Severity : std::uint8_t { warning, error };

struct RuleRow {
  Rule rule;
  std::string_view id;
  Severity severity;
};

const RuleRow& rule_row(Rule rule);
// Throws InputError.
Rule parse_rule(std::string_view id);
const char* severity_name(Severity severity);

}  // namespace gpumock::core
