#include "core/report/findings.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <list>
#include <map>
#include <utility>

#include "core/config/options.hpp"
#include "core/os/crash_output.hpp"
#include "core/report/journal.hpp"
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
  bool suppressed = false;
  Journal::Counter* journal_count = nullptr;
  std::string unprinted_text;
};

struct FindingStore {
  std::list<RaisedFinding> raised;
  std::map<std::string_view, RaisedFinding*> by_fold_key;
  std::uint64_t last_id = 0;
  bool holding_back = false;
};

// Keeps processes that share a report from writing it at once, or an older state over a newer.
class ReportFileLock {
 public:
  explicit ReportFileLock(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
    file_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    const struct flock whole_file { .l_type = F_WRLCK };
    while (fcntl(file_, F_OFD_SETLKW, &whole_file) != 0 && errno == EINTR) {
    }
  }
  ReportFileLock(const ReportFileLock&) = delete;
  ReportFileLock& operator=(const ReportFileLock&) = delete;
  ~ReportFileLock() {
    if (file_ >= 0) close(file_);
  }

 private:
  int file_ = -1;
};

// The same mistake from the same place folds, whatever its ids, sizes and addresses.
std::string fold_key_of(Rule rule, const std::string& message,
                        const std::vector<Evidence>& evidence) {
  std::string key(rule_row(rule).id);
  for (const Evidence& piece : evidence) key += fmt::format(" {}", piece.site);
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
  Finding finding{.id = ++immortal<FindingStore>().last_id,
                  .rule = rule,
                  .severity = options().strict ? Severity::error : rule_row(rule).severity,
                  .message = std::move(message)};
  bool has_function = false;
  for (const Evidence& piece : evidence) {
    const Callee* entry = site_entry(piece.site);
    if (entry && entry->names && finding.api.empty()) finding.api = entry->names->api;
    if (entry && !std::exchange(has_function, true)) finding.function = entry->name;
    if (auto frames = site_frames(piece.site); !frames.empty()) {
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
  update_report_file();
}

}  // namespace

void raise(Rule rule, std::string message, const std::vector<Evidence>& evidence,
           std::uint64_t count, Severity at_most) {
  auto& store = immortal<FindingStore>();
  std::string key = fold_key_of(rule, message, evidence);
  if (const auto known = store.by_fold_key.find(key); known != store.by_fold_key.end()) {
    known->second->finding.count += count;
    if (known->second->journal_count) *known->second->journal_count += count;
    return;
  }

  store.raised.push_back({describe_finding(rule, std::move(message), evidence), std::move(key)});
  RaisedFinding& raised = store.raised.back();
  store.by_fold_key.emplace(raised.fold_key, &raised);
  raised.finding.count = count;
  if (!options().strict) raised.finding.severity = std::min(raised.finding.severity, at_most);
  raised.suppressed = std::ranges::any_of(options().suppressions, [&](const Suppression& line) {
    return matches(line, raised.finding);
  });
  if (raised.suppressed) {
    ++journal().counters().suppressed;
  } else {
    publish(raised);
  }
}

std::vector<Finding> current_findings() {
  std::vector<Finding> findings;
  for (const RaisedFinding& raised : immortal<FindingStore>().raised) {
    if (!raised.suppressed) findings.push_back(raised.finding);
  }
  return findings;
}

void dismiss_finding(std::uint64_t id) {
  auto& store = immortal<FindingStore>();
  const auto found = std::ranges::find(
      store.raised, id, [](const RaisedFinding& raised) { return raised.finding.id; });
  if (found == store.raised.end()) return;
  if (found->journal_count) {
    *found->journal_count = 0;
  } else if (!found->suppressed && found->finding.severity == Severity::error) {
    --journal().counters().errors_lost;
  }
  store.by_fold_key.erase(found->fold_key);
  store.raised.erase(found);
  update_report_file();
}

void forget_findings() {
  auto& store = immortal<FindingStore>();
  store.by_fold_key.clear();
  store.raised.clear();
}

void hold_back_findings(bool hold) { immortal<FindingStore>().holding_back = hold; }

void print_held_back_findings() {
  auto& store = immortal<FindingStore>();
  if (!store.holding_back) return;
  for (RaisedFinding& raised : store.raised) {
    write_to_crash_output(raised.unprinted_text);
    raised.unprinted_text.clear();
  }
}

void update_report_file(const Ending& ending) {
  if (options().json_file.empty()) return;
  const ReportFileLock lock(options().json_file);
  const Ending shared{journal().exit_status(ending.exit_status), ending.signal};
  try {
    write_report_file(options().json_file, read_run_report(journal(), shared).json);
  } catch (const InputError& error) {
    print_error(error.what());
  }
}

}  // namespace gpumock::core
