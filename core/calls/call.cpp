#include "core/calls/call.hpp"

#include <utility>

#include "core/calls/call_trace.hpp"
#include "core/calls/fallible_calls.hpp"
#include "core/config/options.hpp"
#include "core/order/recording.hpp"
#include "core/os/lock.hpp"
#include "core/os/memory_limits.hpp"
#include "core/report/journal.hpp"
#include "core/sim/executor.hpp"
#include "core/sim/unread_errors.hpp"
#include "core/support/immortal.hpp"
#include "core/support/ring.hpp"

namespace gpumock::core {
namespace {

struct CallLog : Ring<LoggedCall, 65'536> {};

[[gnu::tls_model("initial-exec")]] thread_local HookedCall* innermost_hooked_call = nullptr;

[[gnu::always_inline]] inline std::uint64_t log_call(EntryPoint& entry, const void* handle,
                                                     Code code) {
  ++entry.calls;
  journal().count_call();
  std::uint64_t position = 0;
  or_die([&] { position = immortal<CallLog>().push({&entry, handle, code}); });
  return position;
}

}  // namespace

std::vector<LoggedCall> logged_calls() { return immortal<CallLog>().oldest_first(); }

void clear_call_log() {
  immortal<CallLog>().clear();
  for (const Api* api : loaded_apis()) {
    for (EntryPoint* entry : api->entry_points) entry->calls = 0;
  }
}

Call::Call(EntryPoint& entry, const void* handle)
    : CallFrame(entry), entry_(entry), outer_(innermost_call), handle_(handle) {
  lock_machine();
  innermost_call = this;
  log_position_ = log_call(entry, handle, 0);
  if (innermost_hooked_call) [[unlikely]] {
    if (HookedCall* hooked = HookedCall::find(entry)) {
      hooked->reached_fake_ = true;
      site_ = hooked->site_;
    }
    outer_hooks_ = std::exchange(innermost_hooked_call, nullptr);
  }
  if (journal().counters().lists_fallible_calls.load(std::memory_order_relaxed) != 0) {
    note_if_fallible(*this);
  }
  if (is_tracing()) began_ = trace_mark();
}

Call::Call(const HookedCall& hooked)
    : CallFrame(hooked.entry_),
      entry_(hooked.entry_),
      outer_(innermost_call),
      outer_hooks_(std::exchange(innermost_hooked_call, nullptr)) {
  site_ = hooked.site_;
  lock_machine();
  innermost_call = this;
}

Call::~Call() {
  LoggedCall* logged =
      code_ != 0 && log_position_ ? immortal<CallLog>().find(*log_position_) : nullptr;
  if (logged) logged->code = code_;
  if (entry_.purpose == Purpose::launches) or_die([&] { note_launch_outcome(code_); });
  if (is_recording) [[unlikely]]
    or_die([&] { record_call(code_); });
  if (began_.track != 0 && is_tracing()) trace_call(*this, handle_, began_);
  innermost_call = nullptr;
  or_die([] { executor().advance(); });
  innermost_call = outer_;
  unlock_machine();
  for (const auto& job : deferred_) job();
  innermost_hooked_call = outer_hooks_;
}

HookedCall::HookedCall(EntryPoint& entry, const void* handle)
    : entry_(entry), handle_(handle), outer_(std::exchange(innermost_hooked_call, this)) {
  const MachineLock lock;
  site_ = capture_site(entry);
}

HookedCall::~HookedCall() {
  innermost_hooked_call = outer_;
  if (reached_fake_) return;
  const MachineLock lock;
  log_call(entry_, handle_, code_);
}

HookedCall* HookedCall::find(const EntryPoint& entry) {
  HookedCall* hooked = innermost_hooked_call;
  while (hooked && &hooked->entry_ != &entry) hooked = hooked->outer_;
  return hooked;
}

}  // namespace gpumock::core
