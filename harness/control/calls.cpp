#include "core/calls/call.hpp"
#include "core/os/libraries.hpp"
#include "core/os/lock.hpp"
#include "core/report/usage.hpp"
#include "core/support/text.hpp"
#include "harness/control/control.hpp"

namespace gpumock::control {
namespace {

core::EntryPoint& entry_point_named(const char* function) {
  core::load_fakes();
  return core::find_entry_point(required(function, "function"));
}

}  // namespace
}  // namespace gpumock::control

using namespace gpumock;

void gpumock_visit_calls(void (*visit)(const gpumock_call*, void*), void* user_data) {
  if (!visit) return;
  for (const core::LoggedCall& call : core::with_lock(core::logged_calls)) {
    const gpumock_call view{call.entry->name, call.handle, call.code};
    visit(&view, user_data);
  }
}

gpumock_status gpumock_call_count(const char* function, uint64_t* count) {
  return control::status_of([&] {
    const core::EntryPoint& entry = control::entry_point_named(function);
    if (!count) throw core::InputError("count is null");
    const core::MachineLock lock;
    *count = entry.calls;
  });
}

void gpumock_visit_usage(void (*visit)(const gpumock_usage*, void*), void* user_data) {
  const core::Usage usage = core::with_lock([] { return core::usage(); });
  const gpumock_usage view{usage.launches, usage.bytes_copied, usage.device_bytes,
                           usage.peak_device_bytes};
  if (visit) visit(&view, user_data);
}

gpumock_status gpumock_fail(const char* fault) { return gpumock_set_option("fail", fault); }

gpumock_status gpumock_intercept(const char* function, gpumock_function hook,
                                 gpumock_function* original) {
  return control::status_of([&] {
    core::EntryPoint& entry = control::entry_point_named(function);
    if (original) *original = entry.original;
    entry.hook = hook;
  });
}
