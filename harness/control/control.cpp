// Errors, options, tests and the schedule.
#include "harness/control/control.hpp"

#include <algorithm>

#include "core/ledger/leaks.hpp"
#include "core/os/libraries.hpp"
#include "core/process/kernel_libraries.hpp"
#include "core/process/machine.hpp"
#include "core/process/test_scope.hpp"
#include "core/sim/executor.hpp"
#include "core/support/text.hpp"

namespace gpumock::control {
namespace {

thread_local std::string last_error;

}  // namespace

gpumock_status fail_with(const char* message) {
  last_error = message;
  return GPUMOCK_ERROR;
}

std::string required(const char* text, const char* parameter) {
  if (!text) throw core::InputError(std::string(parameter) + " is null");
  return text;
}

}  // namespace gpumock::control

using namespace gpumock;

const char* gpumock_version() { return GPUMOCK_VERSION; }

const char* gpumock_last_error() { return control::last_error.c_str(); }

gpumock_status gpumock_set_option(const char* name, const char* value) {
  return control::status_of([&] {
    core::load_fakes();
    core::with_lock([&] {
      core::change_option(control::required(name, "name"), control::required(value, "value"));
      core::expect_strikes(name, value);
      core::executor().advance();
    });
    if (std::string_view(name) == "kernels") core::load_kernel_libraries();
  });
}

const char* gpumock_get_option(const char* name) {
  thread_local std::string value;
  const gpumock_status status = control::status_of([&] {
    const core::MachineLock lock;
    value = core::option_set().get(control::required(name, "name"));
  });
  return status == GPUMOCK_OK ? value.c_str() : nullptr;
}

void gpumock_begin_test() { core::begin_test(); }

void gpumock_end_test() { core::end_test(); }

void gpumock_begin_round() { core::begin_round(); }

void gpumock_end_round() { core::end_round(); }

void gpumock_check_leaks() {
  const core::MachineLock lock;
  core::report_leaks();
}

uint64_t gpumock_held_references() { return core::with_lock(core::count_leaked_references); }

void gpumock_begin_lasting() { core::with_lock(core::begin_lasting_references); }

void gpumock_end_lasting() { core::with_lock(core::end_lasting_references); }

size_t gpumock_pending_commands() {
  const core::MachineLock lock;
  const auto is_this_tests = [](const core::Ref<core::Task>& task) {
    return task->activity()->sequence > core::test_start().last_task;
  };
  return std::ranges::count_if(core::timeline().unfinished_tasks(), is_this_tests);
}

int gpumock_step() {
  const core::MachineLock lock;
  return core::executor().step() ? 1 : 0;
}
