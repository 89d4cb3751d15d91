#include "core/report/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/config/options.hpp"
#include "core/os/crash_output.hpp"
#include "core/report/finding_records.hpp"
#include "core/report/suppression.hpp"
#include "core/report/trace.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

struct RaisedFinding {
  Finding finding;
  std::string fold_key;
  bool suppressed = false;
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
  bool in_word = false;
  bool in_number = false;
  for (const unsigned char letter : message) {
    // A number is a word that starts with a digit, which leaves the 2 of "pass2" in the key.
    if (!in_word) in_number = std::isdigit(letter);
    in_word = std::isalnum(letter) || letter == '_';
    if (!in_word || !in_number) key += static_cast<char>(letter);
  }
  return key;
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

void publish(RaisedFinding& raised) {
  raised.journal_count = journal().append(to_journal_text(raised.finding));
  if (raised.journal_count) {
    *raised.journal_count = raised.finding.count;
  } else if (raised.finding.severity == Severity::error) {
    ++journal().counters().errors_lost;
  }
  if (immortal<FindingStore>().holding_back) {
    raised.unprinted_text = to_text(raised.finding);
  } else {
    write_to_stderr(to_text(raised.finding));
  }
  if (is_tracing()) trace_finding(raised.finding);
  add_to_report_file(raised.finding, raised.journal_count != nullptr);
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
  raised.suppressed = std::ranges::any_of(options().suppressions, [&](const Suppression& line) {
    return line.condition == LeakCondition::none && matches(line, raised.finding);
  });
  if (raised.suppressed) {
    ++journal().counters().suppressed;
  } else {
    publish(raised);
  }
}

bool would_match(const Suppression& line, Rule rule, const std::vector<Evidence>& evidence) {
  return matches(line, describe_finding(rule, {}, evidence));
}

std::vector<Finding> current_findings() {
  std::vector<Finding> findings;
  for (const auto& [id, raised] : immortal<FindingStore>().by_id) {
    if (!raised.suppressed) findings.push_back(raised.finding);
  }
  return findings;
}

void dismiss_finding(std::uint64_t id) {
  auto& store = immortal<FindingStore>();
  const auto node = store.by_id.extract(id);
  if (node.empty()) return;
  const RaisedFinding& raised = node.mapped();
  if (raised.journal_count) {
    *raised.journal_count = 0;
  } else if (!raised.suppressed && raised.finding.severity == Severity::error) {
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
    raised.unprinted_text.clear();
  }
}

}  // namespace gpumock::core
