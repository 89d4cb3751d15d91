#include "core/process/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <thread>

#include "core/os/sanitizers.hpp"
#include "core/process/trial_process.hpp"
#include "core/report/finding_records.hpp"

namespace gpumock::core {
namespace {

using std::chrono::milliseconds;

constexpr std::string_view complaint_prefix = "complaint ";
constexpr std::chrono::microseconds trial_poll_period{400};
constexpr milliseconds time_limit_slack{5000};
constexpr int time_limit_factor = 10;

// Messages have ids in them, which shift when a call fails.
std::string place_key(const Finding& finding) {
  std::string key = fmt::format("{} {}", rule_row(finding.rule).id, finding.function);
  if (finding.stacks.empty()) return key;
  for (const SharedFrame& frame : finding.stacks.front().frames) {
    key += fmt::format(" {}+{}", frame->library, frame->offset);
  }
  return key;
}

// A sanitizer ends the process with a mere exit status.
std::string_view sanitizer_report_of(const Journal::Counters& counters, const Ending& ending) {
  if (counters.sanitizer_errors != 0) return "an AddressSanitizer error";
  const bool has_race =
      counters.faults_under_thread_sanitizer != 0 && ending.exit_status == thread_sanitizer_status;
  return has_race ? "a ThreadSanitizer report" : "";
}

// Returns nothing while it runs and has time left.
std::optional<Trial> outcome_of(const TrialProcess& process, std::optional<milliseconds> limit) {
  const std::optional<Ending> ending = process.ending();
  if (!ending && (!limit || process.age() < *limit)) return std::nullopt;
  Trial trial{.ending = ending.value_or(Ending{}), .findings = findings_in(process.journal())};
  for (const Journal::Entry& entry : process.journal().entries()) {
    if (entry.text.starts_with(complaint_prefix)) {
      trial.complaint += entry.text.substr(complaint_prefix.size());
    }
  }
  trial.sanitizer_report = sanitizer_report_of(process.journal().counters(), trial.ending);
  const bool was_stopped = !trial.sanitizer_report.empty();
  trial.verdict = !ending                         ? Verdict::hung
                  : ending->signal || was_stopped ? Verdict::crashed
                  : !trial.complaint.empty()      ? Verdict::complained
                  : ending->exit_status != 0      ? Verdict::error_exit
                                                  : Verdict::handled;
  return trial;
}

class Judge {
 public:
  Judge(const std::vector<Finding>& without_fault, bool warnings_fail)
      : warnings_fail_(warnings_fail) {
    for (const Finding& finding : without_fault) usual_counts_[place_key(finding)] += finding.count;
  }

  void weigh_findings(Trial& trial, bool was_reached) const {
    std::erase_if(trial.findings, [&](const Finding& finding) {
      const bool is_leak = finding.is_about_leftovers();
      if (is_leak && trial.verdict == Verdict::error_exit) return true;
      const auto usual = usual_counts_.find(place_key(finding));
      return usual != usual_counts_.end() && (!is_leak || finding.count <= usual->second);
    });
    if (trial.is_problem()) return;
    const bool has_error = std::ranges::any_of(trial.findings, [&](const Finding& finding) {
      return warnings_fail_ || finding.severity == Severity::error;
    });
    if (has_error) {
      trial.verdict = Verdict::found;
    } else if (!trial.findings.empty()) {
      trial.verdict = Verdict::warned;
    } else if (!was_reached) {
      trial.verdict = Verdict::not_reached;
    }
  }

 private:
  std::map<std::string, std::uint64_t> usual_counts_;
  bool warnings_fail_;
};

bool goes_on(const SweepSettings& settings, std::size_t done, std::size_t total) {
  std::this_thread::sleep_for(trial_poll_period);
  return !settings.on_progress || settings.on_progress(done, total);
}

std::vector<FallibleCall> run_without_fault(const SweepSettings& settings, Sweep& sweep) {
  const TrialProcess process([&](const Journal& own) { return settings.run(own, {}); }, true);
  std::optional<Trial> first;
  while (!(first = outcome_of(process, settings.first_time_limit))) {
    if (!goes_on(settings, 0, 0)) return {};
  }
  sweep.without_fault = std::move(*first);
  if (sweep.without_fault.verdict != Verdict::handled) {
    sweep.time_limit = settings.first_time_limit.value_or(milliseconds{});
    return {};
  }
  sweep.time_limit = settings.time_limit.value_or(
      std::chrono::ceil<milliseconds>(process.age()) * time_limit_factor + time_limit_slack);
  return fallible_calls_in(process.journal());
}

}  // namespace

std::size_t Sweep::count(Verdict verdict) const {
  return std::ranges::count(trials, verdict, &Trial::verdict);
}

std::size_t Sweep::problems() const { return std::ranges::count_if(trials, &Trial::is_problem); }

void complain_to_sweep(const Journal& journal, const std::string& text) {
  if (Journal::Counter* count = journal.append(std::string(complaint_prefix) + text)) *count = 1;
}

Sweep sweep_faults(const SweepSettings& settings) {
  Sweep sweep;
  const std::vector<FallibleCall> calls = run_without_fault(settings, sweep);
  sweep.planned = calls.size();
  const Judge judge(sweep.without_fault.findings, settings.warnings_fail);
  const unsigned jobs = settings.jobs != 0 ? settings.jobs : std::thread::hardware_concurrency();

  std::map<std::size_t, TrialProcess> running;
  std::map<std::size_t, Trial> ended;
  for (std::size_t next = 0; ended.size() < calls.size();) {
    for (; next < calls.size() && running.size() < std::max(jobs, 1U); ++next) {
      running.try_emplace(
          next, [&](const Journal& own) { return settings.run(own, calls[next].fault); }, false);
    }
    for (auto at = running.begin(); at != running.end();) {
      std::optional<Trial> trial = outcome_of(at->second, sweep.time_limit);
      if (!trial) {
        ++at;
        continue;
      }
      trial->call = calls[at->first];
      judge.weigh_findings(*trial, at->second.journal().counters().injected_faults != 0);
      ended.emplace(at->first, std::move(*trial));
      at = running.erase(at);
    }
    if (!goes_on(settings, ended.size(), calls.size())) break;
  }
  for (auto& [index, trial] : ended) sweep.trials.push_back(std::move(trial));
  return sweep;
}

}  // namespace gpumock::core
