#include "core/process/test_scope.hpp"

#include <optional>

#include "core/calls/call.hpp"
#include "core/commands/driver_threads.hpp"
#include "core/commands/launches.hpp"
#include "core/commands/scheduler.hpp"
#include "core/findings/findings.hpp"
#include "core/objects/leaks.hpp"
#include "core/process/crash.hpp"
#include "core/process/machine.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr std::chrono::milliseconds test_end_grace_time{2000};
// A callback may enqueue more work, whose callback enqueues more, without end.
constexpr int max_settling_rounds = 100;

struct RunningTest {
  std::optional<Options> options_before;
  TestStart start;
};

void remove_hooks_and_stand_ins() {
  for (const Api* api : loaded_apis()) {
    for (EntryPoint* entry : api->entry_points) entry->hook = nullptr;
  }
  auto stand_ins = remove_stand_ins();
  const MachineUnlock unlock;
  stand_ins.clear();
}

void settle_pending_work() {
  for (int round = 0; round < max_settling_rounds; ++round) {
    scheduler().settle();
    const std::uint64_t activity = scheduler().activity();
    await_callbacks(test_end_grace_time);
    if (scheduler().activity() == activity) return;
  }
}

}  // namespace

void begin_test() {
  end_test();
  install_abort_handlers();
  const MachineLock lock;
  immortal<RunningTest>() = {options(), {Object::last_id(), scheduler().last_sequence()}};
  if (!options().was_set("schedule")) change_option("schedule", "lazy");
  scheduler().reseed(options().seed);
  forget_findings();
  hold_back_findings(true);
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
  remove_hooks_and_stand_ins();
  settle_pending_work();
  for (const Api* api : loaded_apis()) {
    if (api->end_test) api->end_test();
  }
  report_leaks();
  restore_references();
  hold_back_findings(false);
  restore_options(*test.options_before);
  test = {};
}

bool is_in_test() { return immortal<RunningTest>().options_before.has_value(); }

TestStart test_start() { return immortal<RunningTest>().start; }

}  // namespace gpumock::core
