#include "core/process/machine.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "core/ledger/leaks.hpp"
#include "core/os/libraries.hpp"
#include "core/os/memory_limits.hpp"
#include "core/process/closing.hpp"
#include "core/process/crash.hpp"
#include "core/process/exit_watch.hpp"
#include "core/process/kernel_libraries.hpp"
#include "core/process/test_scope.hpp"
#include "core/report/findings.hpp"
#include "core/report/journal.hpp"
#include "core/report/trace.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/host_pages.hpp"
#include "core/sim/launches.hpp"
#include "core/sim/stuck_waits.hpp"
#include "core/sim/unread_errors.hpp"
#include "core/support/immortal.hpp"
#include "core/support/terminal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr int bad_option_status = 2;
constexpr std::chrono::milliseconds exit_grace_time{2000};

struct Machine {
  OptionSet options;
  bool shape_is_fixed = false;
  pid_t first_process = getpid();
};

std::atomic<bool> machine_has_started = false;

Machine& machine() { return immortal<Machine>(); }

void continue_in_forked_child() {
  forget_threads_awaiting_progress();
  journal().forget_own_counter();
  forget_driver_threads();
  forget_waiting_threads();
  executor().forget_attending_threads();
  Executor::forget_past();
  forget_findings();
  forget_unread_errors();
  hold_back_findings(false);
  excuse_all_references();
  unlock_machine();
}

// These are written until the process ends, which may be in another folder.
void anchor_outputs(Options& options) {
  for (std::string* file :
       {&options.json_file, &options.sarif_file, &options.trace_file, &options.log_file}) {
    std::error_code error;
    if (file->empty() || *file == standard_output_name) continue;
    const auto path = std::filesystem::absolute(*file, error);
    if (!error) *file = path;
  }
  set_log_file(options.log_file);
}

[[noreturn]] void exit_for_bad_option(const InputError& error) {
  std::fflush(nullptr);
  write_message(fmt::format("gpumock: {}\n", error.what()));
  _exit(bad_option_status);
}

void read_variables(OptionSet& options) {
  try {
    // Each fake checks the names that are its own.
    for (const char* name : {"GPUMOCK_FAIL", "GPUMOCK_LOSE_DEVICE", "GPUMOCK_PROFILE"}) {
      if (std::getenv(name)) load_fakes();
    }
    options.set_from_environment();
    anchor_outputs(options);
    // The processes of a run add to the trace that `gpumock run`, or the first of them, started.
    if (!options.trace_file.empty() && !std::getenv(Journal::variable) &&
        !journal().is_inherited()) {
      start_trace_file(options.trace_file);
    }
  } catch (const InputError& error) {
    exit_for_bad_option(error);
  }
}

void start_machine() {
  Machine& started = machine();
  read_variables(started.options);
  load_unwinder();
  install_fault_handlers();
  ++journal().counters().processes;
  executor().reseed(started.options.seed);
  const MachineLock lock;
  // Test frameworks install a handler for each test, which must not see a pointer being tried.
  claim_own_faults();
  running_options = &started.options;
  machine_has_started = true;
  pthread_atfork(lock_machine, unlock_machine, continue_in_forked_child);
  update_report_file();
}

void open_machine() {
  start_machine();
  watch_for_exit();
  try {
    load_kernel_libraries();
  } catch (const InputError& error) {
    exit_for_bad_option(error);
  }
}

[[gnu::constructor]] void open_machine_when_needed() {
  start_at_first_lock([] { or_die(open_machine); });
}

void check_at_exit(int status, void* /*argument*/) {
  const MachineLock lock;
  // A callback that is under way may be about to release the last objects.
  await_callbacks(exit_grace_time);
  or_die([] { host_pages().forget_all(); });
  print_held_back_findings();
  hold_back_findings(false);
  if (getpid() == machine().first_process) Executor::check_unrun_tasks();
  or_die([] { report_unmatched_stand_ins(true); });
  or_die(report_unread_errors);
  or_die(look_for_kept_objects_in_exit);
  or_die(report_leaked_and_kept_objects);
  update_report_file(getpid() == machine().first_process ? Ending{.exit_status = status & 0xff}
                                                         : Ending{});
  if (journal().is_closed_by_this_process())
    or_die([&] { close_run_without_wrapper(machine().options, {.exit_status = status & 0xff}); });
}

// A handler that is registered while destructor functions run comes after all of them, and after
// every static destructor. One from atexit() would run before statics that were made earlier.
[[gnu::destructor]] void check_after_everything_else() {
  if (machine_has_started) on_exit(check_at_exit, nullptr);
}

}  // namespace

const OptionSet& option_set() { return machine().options; }

void change_option(std::string_view name, const std::string& value) {
  if (name == "driver" && value != option_set().get(name))
    throw InputError("the drivers are chosen before any option is read; set GPUMOCK_DRIVER");
  if (find_option(name).shapes_machine && (machine().shape_is_fixed || is_in_test())) {
    if (option_set().get(name) == value) return;
    throw InputError(fmt::format(
        "loaders cache the machine, so \"{}\" cannot change now; set it before the first "
        "GPU call and test, or begin the test with GPUMOCK_NEEDS_OPTIONS(\"{}={}\")",
        name, name, value));
  }
  if (name == "trace" && !value.empty() && value != standard_output_name) start_trace_file(value);
  machine().options.set(name, value);
  anchor_outputs(machine().options);
  if (name == "seed") executor().reseed(options().seed);
  if (name == "json") update_report_file();
}

void restore_options(const OptionSet& earlier) {
  machine().options = earlier;
  set_log_file(earlier.log_file);
}

const Options& fix_machine_shape() {
  machine().shape_is_fixed = true;
  return options();
}

}  // namespace gpumock::core
