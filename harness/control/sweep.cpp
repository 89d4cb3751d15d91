#include "core/process/sweep.hpp"

#include "core/calls/entry_point.hpp"
#include "core/calls/fault.hpp"
#include "core/os/sanitizers.hpp"
#include "core/process/machine.hpp"
#include "core/process/sweep_report.hpp"
#include "core/process/test_scope.hpp"
#include "core/report/journal.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/sim/executor.hpp"
#include "core/support/text.hpp"
#include "harness/control/control.hpp"

namespace gpumock::control {
namespace {

// A forked copy of a process that has other threads may wait for one of them for ever.
constexpr std::chrono::minutes first_run_time_limit{2};

void prepare_trial(const core::Journal& journal, const std::string& fault) {
  const core::MachineLock lock;
  core::switch_journal(journal);
  core::OptionSet options = core::option_set();
  options.json_file.clear();
  options.trace_file.clear();
  if (!fault.empty()) {
    // The sweep counts from the start of the test, as the replay's variable will.
    core::Fault parsed = core::parse_fault(fault);
    parsed.call_number -= static_cast<const core::EntryPoint*>(parsed.entry_point)->calls;
    options.faults.push_back(parsed);
  }
  core::restore_options(options);
}

}  // namespace
}  // namespace gpumock::control

using namespace gpumock;

gpumock_status gpumock_sweep_faults(const char* (*body)(void*), void* user_data) {
  return control::status_of([&] {
    if (!body) throw core::InputError("body is null");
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
    const core::Sweep sweep = core::sweep_faults(
        {.run = run, .first_time_limit = control::first_run_time_limit, .warnings_fail = true});
    core::with_lock([] {
      if (core::executor().has_deferred_work()) core::arm_idle_timer();
    });
    if (sweep.planned == 0 || sweep.problems() != 0)
      throw core::InputError(core::sweep_text(sweep));
  });
}
