// One call of an entry point, from taking the machine's lock to giving it back.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/calls/entry_point.hpp"
#include "core/calls/fault.hpp"
#include "core/config/fault_trigger.hpp"
#include "core/report/current_call.hpp"
#include "core/report/trace.hpp"
#include "core/support/result.hpp"

namespace gpumock::core {

struct LoggedCall {
  const EntryPoint* entry = nullptr;
  const void* handle = nullptr;
  Code code = 0;
};

std::vector<LoggedCall> logged_calls();
void clear_call_log();

class HookedCall;

class Call : public CallFrame {
 public:
  Call(EntryPoint& entry, const void* handle);
  // For the rest of a call whose hook failed. It is not logged a second time.
  explicit Call(const HookedCall& hooked);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  // Runs the commands that the schedule wants, unlocks, and runs what after_unlock() was given.
  ~Call();

  // This thread's innermost call; null on a driver thread between calls.
  static Call* current() { return static_cast<Call*>(current_call()); }

  const EntryPoint& entry() const { return entry_; }
  // 0 if there is none.
  [[gnu::always_inline]] Code injected_fault() const {
    return faults_are_possible() ? find_injected_fault(entry_) : 0;
  }

  Code code() const { return code_; }
  void set_code(Code code) { code_ = code; }

 private:
  EntryPoint& entry_;
  CallFrame* outer_;
  // Set aside meanwhile: a callback that this call runs is the application's code, not a hook's.
  HookedCall* outer_hooks_ = nullptr;
  Code code_ = 0;
  std::optional<std::uint64_t> log_position_;
  const void* handle_ = nullptr;
  TraceMark began_;
};

// A call on its way through a hook. The hook's own calls of that function reach the fake, and are
// reported with the application's stack rather than the hook's.
class HookedCall {
 public:
  HookedCall(EntryPoint& entry, const void* handle);
  HookedCall(const HookedCall&) = delete;
  HookedCall& operator=(const HookedCall&) = delete;
  // Logs the call, if the hook answered it without the fake.
  ~HookedCall();

  static bool is_inside(const EntryPoint& entry) { return find(entry) != nullptr; }
  void set_code(Code code) { code_ = code; }

 private:
  friend class Call;
  static HookedCall* find(const EntryPoint& entry);

  EntryPoint& entry_;
  const void* handle_;
  HookedCall* outer_;
  SiteId site_ = no_site;
  Code code_ = 0;
  bool reached_fake_ = false;
};

}  // namespace gpumock::core
