#include "core/report/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/config/options.hpp"
#include "core/os/crash_output.hpp"
#include "core/report/baseline.hpp"
#include "core/report/finding_records.hpp"
#include "core/report/stop.hpp"
#include "core/report/suppression.hpp"
#include "core/report/trace.hpp"
#include "core/support/immortal.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

struct RaisedFinding {
  Finding finding;
  std::string fold_key;
  bool is_hidden = false;  // by a suppression or the baseline
  Journal::Counter* journal_count = nullptr;
  std::string unprinted_text;
};

struct FindingStore {
  std::map<std::uint64_t, RaisedFinding> by_id;
  std::map<std::string_view, RaisedFinding*> by_fold_key;
  std::uint64_t last_id = 0;
  bool holding_back = false;
};

// The same mistake from the same place folds, whatever its ids, sizes and addresses.
std::string fold_key_of(Rule rule, const std::string& message,
                        const std::vector<Evidence>& evidence) {
  std::string key(rule_row(rule).id);
  for (const Evidence& piece : evidence) {
    key += fmt::format(" {}", piece.site);
    for (const SharedFrame& frame : piece.in_kernel) key += place_of(*frame);
  }
  return key + without_numbers(message);
}

Finding describe_finding(Rule rule, std::string message, const std::vector<Evidence>& evidence) {
  Finding finding{.rule = rule, .message = std::move(message)};
  bool has_function = false;
  for (const Evidence& piece : evidence) {
    const Callee* entry = site_entry(piece.site);
    if (entry && entry->names && finding.api.empty()) finding.api = entry->names->api;
    if (entry && !std::exchange(has_function, true)) finding.function = entry->name;
    if (auto frames = piece.in_kernel.empty() ? site_frames(piece.site) : piece.in_kernel;
        !frames.empty()) {
      finding.stacks.push_back({piece.label, std::move(frames)});
    }
  }
  return finding;
}

bool hide_if_accepted(Finding& finding) {
  bool is_suppressed = false;
  // All are tried, so that none is said to have matched nothing.
  for (const Suppression& line : options().suppressions) {
    if (line.condition != LeakCondition::none || !matches(line, finding)) continue;
    note_match(line);
    is_suppressed = true;
  }
  if (is_suppressed) {
    ++journal().counters().suppressed;
    return true;
  }
  if (!options().baseline || !options().baseline->accepts(finding)) return false;
  ++journal().counters().in_baseline;
  return true;
}

void publish(RaisedFinding& raised, bool has_kernel_frames) {
  if (options().prints_suppressions) remark_on_suppression(raised.finding);
  const bool stops = is_a_stop(raised.finding);
  const bool is_held_back = immortal<FindingStore>().holding_back && !stops;
  raised.finding.is_unseen = is_held_back || (!stops && !do_messages_reach_user());
  raised.journal_count = add_to_own_journal(raised.finding);
  if (stops) {
    write_to_crash_output(to_text(raised.finding));
  } else if (is_held_back) {
    raised.unprinted_text = to_text(raised.finding);
  } else {
    write_message(to_text(raised.finding));
  }
  if (is_tracing()) trace_finding(raised.finding);
  add_to_report_file(raised.finding, raised.journal_count != nullptr);
  if (stops) stop_for_debugger(has_kernel_frames ? raised.finding.stacks.front().frames : Frames{});
}

}  // namespace

void raise(Rule rule, std::string message, const std::vector<Evidence>& evidence,
           std::uint64_t count, std::optional<Severity> severity) {
  auto& store = immortal<FindingStore>();
  const Severity weight =
      options().strict ? Severity::error : severity.value_or(rule_row(rule).severity);
  std::string key = severity_name(weight) + fold_key_of(rule, message, evidence);
  if (const auto known = store.by_fold_key.find(key); known != store.by_fold_key.end()) {
    known->second->finding.count += count;
    if (known->second->journal_count) *known->second->journal_count += count;
    return;
  }

  Finding finding = describe_finding(rule, std::move(message), evidence);
  finding.id = ++store.last_id;
  RaisedFinding& raised = store.by_id[finding.id];
  raised = {std::move(finding), std::move(key)};
  store.by_fold_key.emplace(raised.fold_key, &raised);
  raised.finding.count = count;
  raised.finding.severity = weight;
  raised.is_hidden = hide_if_accepted(raised.finding);
  if (!raised.is_hidden) publish(raised, !evidence.empty() && !evidence.front().in_kernel.empty());
}

bool would_match(const Suppression& line, Rule rule, const std::vector<Evidence>& evidence) {
  return matches(line, describe_finding(rule, {}, evidence));
}

std::vector<Finding> current_findings() {
  std::vector<Finding> findings;
  for (const auto& [id, raised] : immortal<FindingStore>().by_id) {
    if (!raised.is_hidden) findings.push_back(raised.finding);
  }
  return findings;
}

std::vector<Finding> hand_over_findings() {
  for (const auto& [id, raised] : immortal<FindingStore>().by_id)
    journal().set_unseen(raised.journal_count, false);
  return current_findings();
}

bool do_messages_reach_user(int descriptor) {
  return has_log_file() || journal().is_first_standard_error(descriptor);
}

void dismiss_finding(std::uint64_t id) {
  auto& store = immortal<FindingStore>();
  const auto node = store.by_id.extract(id);
  if (node.empty()) return;
  const RaisedFinding& raised = node.mapped();
  if (raised.journal_count) {
    *raised.journal_count = 0;
  } else if (!raised.is_hidden && raised.finding.severity == Severity::error) {
    --journal().counters().errors_lost;
  }
  store.by_fold_key.erase(raised.fold_key);
  note_dismissal_in_report_file();
}

void forget_findings() {
  auto& store = immortal<FindingStore>();
  store.by_fold_key.clear();
  store.by_id.clear();
}

void hold_back_findings(bool hold) { immortal<FindingStore>().holding_back = hold; }

void print_held_back_findings() {
  auto& store = immortal<FindingStore>();
  if (!store.holding_back) return;
  for (auto& [id, raised] : store.by_id) {
    write_to_crash_output(raised.unprinted_text);
    if (!raised.unprinted_text.empty() && do_messages_reach_user(crash_output()))
      journal().set_unseen(raised.journal_count, false);
    raised.unprinted_text.clear();
  }
}

}  // namespace gpumock::core
