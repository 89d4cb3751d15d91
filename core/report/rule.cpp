#include "core/report/rule.hpp"

#include <algorithm>

#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr RuleRow rule_rows[] = {
    {Rule::leak, "leak", Severity::error},
    {Rule::double_release, "double-release", Severity::error},
    {Rule::use_after_release, "use-after-release", Severity::error},
    {Rule::invalid_handle, "invalid-handle", Severity::error},
    {Rule::wrong_context, "wrong-context", Severity::error},
    {Rule::wrong_platform, "wrong-platform", Severity::error},
    {Rule::destroyed_in_use, "destroyed-in-use", Severity::error},
    {Rule::host_memory_changed, "host-memory-changed", Severity::error},
    {Rule::out_of_bounds, "out-of-bounds", Severity::error},
    {Rule::device_pointer_on_host, "device-pointer-on-host", Severity::error},
    {Rule::race, "race", Severity::error},
    {Rule::deadlock, "deadlock", Severity::error},
    {Rule::unflushed_wait, "unflushed-wait", Severity::error},
    {Rule::capture_violation, "capture-violation", Severity::error},
    {Rule::unsafe_lookup, "unsafe-lookup", Severity::error},
    {Rule::kernel_not_run, "kernel-not-run", Severity::error},
    {Rule::kernel_fault, "kernel-fault", Severity::error},
    {Rule::kernel_race, "kernel-race", Severity::error},
    {Rule::uninitialized_read, "uninitialized-read", Severity::error},
    {Rule::use_after_fork, "use-after-fork", Severity::error},
    {Rule::kept_at_exit, "kept-at-exit", Severity::warning},
    {Rule::after_shutdown, "after-shutdown", Severity::warning},
    {Rule::invalid_call, "invalid-call", Severity::warning},
    {Rule::unsupported_call, "unsupported-call", Severity::warning},
    {Rule::fault_not_struck, "fault-not-struck", Severity::warning},
};

}  // namespace

const RuleRow& rule_row(Rule rule) { return *std::ranges::find(rule_rows, rule, &RuleRow::rule); }

Rule parse_rule(std::string_view id) {
  std::vector<std::string> ids;
  for (const RuleRow& row : rule_rows) {
    if (row.id == id) return row.rule;
    ids.emplace_back(row.id);
  }
  throw InputError(unknown_name("rule", id, ids));
}

const char* severity_name(Severity severity) {
  return severity == Severity::error ? "error" : "warning";
}

}  // namespace gpumock::core
