#include "core/process/test_scope.hpp"

#include <fmt/core.h>

#include <optional>

#include "core/calls/call.hpp"
#include "core/config/fault_trigger.hpp"
#include "core/ledger/leaks.hpp"
#include "core/order/host_buffers.hpp"
#include "core/process/crash.hpp"
#include "core/process/machine.hpp"
#include "core/report/findings.hpp"
#include "core/report/usage.hpp"
#include "core/sim/device_faults.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/fresh_blocks.hpp"
#include "core/sim/launches.hpp"
#include "core/sim/unread_errors.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr std::chrono::milliseconds test_end_grace_time{2000};
// A callback may enqueue more work, whose callback enqueues more, without end.
constexpr int max_settling_rounds = 100;

struct RunningTest {
  std::optional<OptionSet> options_before;
  TestStart start;
};

struct OptionsBeforeRounds : std::vector<OptionSet> {};

void remove_hooks_and_stand_ins() {
  for (const Api* api : loaded_apis()) {
    for (EntryPoint* entry : api->entry_points) entry->hook = nullptr;
  }
  auto stand_ins = remove_stand_ins();
  const MachineUnlock unlock;
  stand_ins.clear();
}

void settle_pending_work() {
  // The test's frames are gone, and the memory of its transfers with them.
  host_buffers().forget_all();
  for (int round = 0; round < max_settling_rounds; ++round) {
    executor().settle();
    const std::uint64_t activity = timeline().changes();
    await_callbacks(test_end_grace_time);
    if (timeline().changes() == activity) break;
  }
  Executor::forget_past();
  recover_lost_devices();
}

void report_unstruck_faults() {
  const std::set<std::string> faults = std::exchange(unstruck_faults(), {});
  if (faults.empty()) return;
  raise(Rule::fault_not_struck,
        fmt::format("the test never got as far as the {} {}, so it has not taken that error path",
                    faults.size() == 1 ? "fault" : "faults",
                    join({faults.begin(), faults.end()}, " and ")),
        {});
}

}  // namespace

void begin_test() {
  end_test();
  install_abort_handlers();
  const MachineLock lock;
  // The clean slate clears the last error.
  report_unread_errors();
  immortal<RunningTest>() = {option_set(), {Object::last_id(), timeline().last_sequence()}};
  if (!option_set().was_set("schedule")) change_option("schedule", "lazy");
  executor().reseed(options().seed);
  Executor::forget_past();
  forget_fresh_blocks();
  forget_findings();
  hold_back_findings(true);
  restart_usage();
  clear_call_log();
  clear_launch_log();
  set_aside_references();
  for (const Api* api : loaded_apis()) {
    if (api->begin_test) api->begin_test();
  }
}

void end_test() {
  const MachineLock lock;
  auto& test = immortal<RunningTest>();
  if (!test.options_before) return;
  // An exception has left these open.
  for (auto& rounds = immortal<OptionsBeforeRounds>(); !rounds.empty(); rounds.pop_back()) {
    restore_references();
  }
  report_unmatched_stand_ins(false);
  remove_hooks_and_stand_ins();
  settle_pending_work();
  for (const Api* api : loaded_apis()) {
    if (api->end_test) api->end_test();
  }
  report_unread_errors();
  report_unstruck_faults();
  report_leaks();
  restore_references();
  hold_back_findings(false);
  restore_options(*test.options_before);
  test = {};
}

void begin_round() {
  const MachineLock lock;
  immortal<OptionsBeforeRounds>().push_back(option_set());
  set_aside_references();
}

void end_round() {
  const MachineLock lock;
  auto& rounds = immortal<OptionsBeforeRounds>();
  if (rounds.empty()) return;
  settle_pending_work();
  report_unread_errors();
  report_leaks();
  restore_references();
  restore_options(rounds.back());
  rounds.pop_back();
}

void expect_strikes(std::string_view option, const std::string& value) {
  if (!is_in_test() || (option != "fail" && option != "fail-command" && option != "lose-device"))
    return;
  for (std::string& fault : split(value, ',')) unstruck_faults().insert(std::move(fault));
}

bool is_in_test() { return immortal<RunningTest>().options_before.has_value(); }

TestStart test_start() { return immortal<RunningTest>().start; }

}  // namespace gpumock::core
