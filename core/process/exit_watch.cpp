#include "core/process/exit_watch.hpp"

#include <cstdlib>

#include "core/ledger/kept.hpp"
#include "core/os/lock.hpp"
#include "core/os/memory_limits.hpp"
#include "core/os/python_exit.hpp"
#include "core/os/roots.hpp"

namespace gpumock::core {
namespace {

std::optional<CallerState> caller_of_exit() {
  return caller_of(reinterpret_cast<const void*>(&std::exit));
}

void look_from(const CallerState& caller) {
  const MachineLock lock;
  or_die([&] { look_for_kept_objects(caller); });
}

// exit() destroys its thread's own variables first, before it calls any handler.
struct ExitWatch {
  ~ExitWatch() {
    if (const auto caller = caller_of_exit()) look_from(*caller);
  }
};

}  // namespace

void watch_for_exit() {
  [[gnu::tls_model("initial-exec")]] static thread_local const ExitWatch watch;
  call_when_python_ends([](const void* ending_function) {
    look_from(caller_of(ending_function).value_or(CallerState{}));
  });
}

void look_for_kept_objects_in_exit() {
  look_for_kept_objects(caller_of_exit().value_or(CallerState{}));
}

}  // namespace gpumock::core
