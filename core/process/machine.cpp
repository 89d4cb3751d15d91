#include "core/process/machine.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <thread>

#include "core/commands/driver_threads.hpp"
#include "core/commands/scheduler.hpp"
#include "core/findings/findings.hpp"
#include "core/findings/journal.hpp"
#include "core/findings/trace.hpp"
#include "core/objects/leaks.hpp"
#include "core/ordering/deadlock.hpp"
#include "core/process/crash.hpp"
#include "core/process/kernel_libraries.hpp"
#include "core/process/libraries.hpp"
#include "core/process/test_scope.hpp"
#include "core/support/immortal.hpp"
#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

constexpr int bad_option_status = 2;
constexpr std::chrono::milliseconds exit_grace_time{2000};
constexpr std::chrono::microseconds time_of_several_calls{3};
constexpr std::chrono::microseconds nap_time{100};
constexpr int most_naps = 16;

struct Machine {
  std::atomic<std::uint32_t> turns = 0;  // how often the mutex has been taken
  std::condition_variable progress;
  std::uint32_t awaiting_progress = 0;
  Options options;
  bool shape_is_fixed = false;
  pid_t first_process = getpid();
};

// Not on the heap: ThreadSanitizer would see it made, but not the atomic that publishes it.
constinit std::mutex machine_mutex;
// Null until the machine has started.
std::atomic<Machine*> running_machine = nullptr;
// Libraries of stand-ins use the running machine as they load, while other threads still wait.
std::atomic<bool> machine_is_open = false;
thread_local bool is_starting_machine = false;

Machine& machine() { return *running_machine.load(std::memory_order_acquire); }

void continue_in_forked_child() {
  // The parent's waiters are recorded in the condition, and would never leave it.
  new (&machine().progress) std::condition_variable;
  journal().forget_own_counter();
  forget_driver_threads();
  forget_waiting_threads();
  scheduler().forget_past();
  forget_findings();
  hold_back_findings(false);
  excuse_all_references();
  unlock_machine();
}

// Such a file is written until the process ends, which may be in another folder.
void anchor(std::string& file) {
  std::error_code error;
  const auto path = std::filesystem::absolute(file, error);
  if (!error) file = path;
}

[[noreturn]] void exit_for_bad_option(const InputError& error) {
  std::fflush(nullptr);
  write_to_stderr(fmt::format("gpumock: {}\n", error.what()));
  _exit(bad_option_status);
}

void read_variables(Options& options) {
  try {
    // Each fake checks the names that are its own.
    for (const char* name : {"GPUMOCK_FAIL", "GPUMOCK_LOSE_DEVICE", "GPUMOCK_PROFILE"}) {
      if (std::getenv(name)) load_fakes();
    }
    options.set_from_environment();
    anchor(options.json_file);
    anchor(options.trace_file);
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
  auto& started = immortal<Machine>();
  read_variables(started.options);
  load_unwinder();
  install_fault_handlers();
  ++journal().counters().processes;
  scheduler().reseed(started.options.seed);
  const std::lock_guard guard(machine_mutex);
  running_options = &started.options;
  running_machine = &started;
  pthread_atfork(lock_machine, unlock_machine, continue_in_forked_child);
  update_report_file();
}

void open_machine() {
  start_machine();
  is_starting_machine = true;
  try {
    load_kernel_libraries();
  } catch (const InputError& error) {
    exit_for_bad_option(error);
  }
  machine_is_open = true;
}

void check_at_exit(int status, void* /*argument*/) {
  const MachineLock lock;
  // A callback that is under way may be about to release the last objects.
  await_callbacks(exit_grace_time);
  print_held_back_findings();
  hold_back_findings(false);
  if (getpid() == machine().first_process) scheduler().check_unrun_tasks();
  report_leaks();
  update_report_file(getpid() == machine().first_process ? Ending{.exit_status = status & 0xff}
                                                         : Ending{});
}

// A handler that is registered while destructor functions run comes after all of them, and after
// every static destructor. One from atexit() would run before statics that were made earlier.
[[gnu::destructor]] void check_after_everything_else() {
  if (running_machine) on_exit(check_at_exit, nullptr);
}

[[gnu::cold]] void await_open_machine() {
  static std::once_flag once;
  if (!is_starting_machine) std::call_once(once, open_machine);
}

// Threads that queue for the mutex hand it over at every call, with a system call and the
// machine's state each time. Beside a thread that calls without pause, it is quicker to stay away.
[[gnu::cold]] void lock_when_contended(Machine& contended) {
  for (int nap = 0; nap < most_naps; ++nap) {
    const std::uint32_t turns = contended.turns.load(std::memory_order_relaxed);
    const auto until = std::chrono::steady_clock::now() + time_of_several_calls;
    while (std::chrono::steady_clock::now() < until) continue;
    if (contended.turns.load(std::memory_order_relaxed) == turns) break;
    std::this_thread::sleep_for(nap_time);
    if (machine_mutex.try_lock()) return;
  }
  machine_mutex.lock();
}

}  // namespace

const Options* running_options = nullptr;

void lock_machine() {
  if (!machine_is_open.load(std::memory_order_acquire)) await_open_machine();
  Machine& open = machine();
  if (!machine_mutex.try_lock()) lock_when_contended(open);
  open.turns.store(open.turns.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

void unlock_machine() { machine_mutex.unlock(); }

bool try_lock_machine_for(std::chrono::milliseconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!machine_mutex.try_lock()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

void sleep_on(std::condition_variable& condition) {
  std::unique_lock lock(machine_mutex, std::adopt_lock);
  condition.wait(lock);
  static_cast<void>(lock.release());
}

bool sleep_on(std::condition_variable& condition, Deadline deadline) {
  std::unique_lock lock(machine_mutex, std::adopt_lock);
  const std::cv_status status = condition.wait_until(lock, deadline);
  static_cast<void>(lock.release());
  return status == std::cv_status::no_timeout;
}

void await_progress() {
  ++machine().awaiting_progress;
  sleep_on(machine().progress);
  --machine().awaiting_progress;
}

bool await_progress_until(Deadline deadline) {
  ++machine().awaiting_progress;
  const bool is_in_time = sleep_on(machine().progress, deadline);
  --machine().awaiting_progress;
  return is_in_time;
}

void announce_progress() {
  if (machine().awaiting_progress != 0) machine().progress.notify_all();
}

void change_option(std::string_view name, const std::string& value) {
  if (find_option(name).shapes_machine && (machine().shape_is_fixed || is_in_test())) {
    if (options().get(name) == value) return;
    throw InputError(fmt::format(
        "loaders cache the machine, so \"{}\" cannot change now; set it before the first "
        "GPU call and test, or begin the test with GPUMOCK_NEEDS_OPTIONS(\"{}={}\")",
        name, name, value));
  }
  if (name == "trace" && !value.empty()) start_trace_file(value);
  machine().options.set(name, value);
  if (name == "trace") anchor(machine().options.trace_file);
  if (name == "seed") scheduler().reseed(options().seed);
  if (name == "json") {
    anchor(machine().options.json_file);
    update_report_file();
  }
}

void restore_options(const Options& earlier) { machine().options = earlier; }

const Options& fix_machine_shape() {
  machine().shape_is_fixed = true;
  return options();
}

}  // namespace gpumock::core
