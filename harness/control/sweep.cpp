#include "core/process/sweep.hpp"

#include "core/calls/entry_point.hpp"
#include "core/calls/fault.hpp"
#include "core/os/sanitizers.hpp"
#include "core/process/machine.hpp"
#include "core/process/sweep_progress.hpp"
#include "core/process/sweep_report.hpp"
#include "core/process/test_scope.hpp"
#include "core/report/findings.hpp"
#include "core/report/journal.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/sim/executor.hpp"
#include "core/support/text.hpp"
#include "harness/control/control.hpp"

namespace gpumock::control {
namespace {

// A forked copy of a process that has other threads may wait for one of them for ever.
constexpr std::chrono::minutes first_run_time_limit{2};
constexpr std::chrono::seconds quiet_sweep_time{3};

void prepare_trial(const core::Journal& journal, const std::string& fault) {
  const core::MachineLock lock;
  core::switch_journal(journal);
  core::OptionSet options = core::option_set();
  options.json_file.clear();
  options.trace_file.clear();
  options.log_file.clear();
  options.stops.clear();
  if (!fault.empty()) {
    // The sweep counts from the start of the test, as the replay's variable will.
    core::Fault parsed = core::parse_fault(fault);
    parsed.call_number -= static_cast<const core::EntryPoint*>(parsed.entry_point)->calls;
    options.faults.push_back(parsed);
  }
  core::restore_options(options);
}

// Of each function's calls, a loop's later turns add little to its first and its last.
constexpr std::uint64_t most_swept_calls_of_a_function = 16;

// Returns what went wrong, if anything did.
std::string run_round_here(const std::function<const char*()>& body, const std::string& fault) {
  const auto known = core::with_lock(core::current_findings);
  core::begin_round();
  if (!fault.empty()) core::with_lock([&] { core::change_option("fail", fault); });
  const char* complaint = body();
  std::string problems = complaint ? complaint : "";
  core::end_round();
  const core::MachineLock lock;
  for (const core::Finding& finding : core::current_findings()) {
    if (std::ranges::count(known, finding.id, &core::Finding::id) != 0) continue;
    problems += core::to_text(finding);
    core::dismiss_finding(finding.id);
  }
  return problems;
}

// A real driver does not survive a fork, so each run follows the last in this process.
void sweep_here(const std::function<const char*()>& body) {
  std::vector<std::pair<const core::EntryPoint*, std::uint64_t>> calls;
  core::with_lock([&] {
    for (const core::Api* api : core::loaded_apis()) {
      for (const core::EntryPoint* entry : api->entry_points) {
        if (entry->fault_code != 0) calls.emplace_back(entry, entry->calls);
      }
    }
  });
  if (const std::string problems = run_round_here(body, ""); !problems.empty())
    throw core::InputError("with no fault:\n" + problems);
  core::with_lock([&] {
    for (auto& [entry, count] : calls) count = entry->calls - count;
  });
  std::vector<std::string> faults;
  for (const auto& [entry, count] : calls) {
    for (std::uint64_t number = 1; number <= count; ++number) {
      if (number == most_swept_calls_of_a_function) number = count;
      faults.push_back(fmt::format("{}@{}", entry->name, number));
    }
  }
  if (faults.empty()) throw core::InputError("the body made no call that can fail");
  std::string report;
  core::SweepProgress progress(quiet_sweep_time);
  for (std::size_t done = 0; const std::string& fault : faults) {
    const std::string problems = run_round_here(body, fault);
    if (!problems.empty()) report += fmt::format("when {} of the body fails:\n{}", fault, problems);
    progress.show(++done, faults.size());
  }
  progress.end();
  if (!report.empty()) throw core::InputError(report);
}

}  // namespace
}  // namespace gpumock::control

using namespace gpumock;

gpumock_status gpumock_sweep_faults(const char* (*body)(void*), void* user_data) {
  return control::status_of([&] {
    if (!body) throw core::InputError("body is null");
    if (gpumock_is_fake(nullptr) == 0) return control::sweep_here([&] { return body(user_data); });
    const auto run = [&](const core::Journal& journal, const std::string& fault) {
      control::prepare_trial(journal, fault);
      core::begin_round();
      if (const char* complaint = body(user_data)) core::complain_to_sweep(journal, complaint);
      core::end_round();
      return 0;
    };
    // This starts the machine, whose handlers make a fork safe.
    core::with_lock([] {
      // After a fork among threads, it checks nothing and kills a child that starts a thread.
      if (core::has_thread_sanitizer()) core::end_idle_driver_threads();
    });
    core::SweepProgress progress(control::quiet_sweep_time);
    core::SweepSettings settings{
        .run = run, .first_time_limit = control::first_run_time_limit, .warnings_fail = true};
    settings.on_progress = [&](std::size_t done, std::size_t total) {
      progress.show(done, total);
      return true;
    };
    const core::Sweep sweep = core::sweep_faults(settings);
    progress.end();
    core::with_lock([] {
      if (core::executor().has_deferred_work()) core::arm_idle_timer();
    });
    if (sweep.planned == 0 || sweep.problems() != 0)
      throw core::InputError(core::sweep_text(sweep));
  });
}
