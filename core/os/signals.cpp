#include "core/os/signals.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <utility>

#include "core/os/guarded_access.hpp"
#include "core/os/import_hooks.hpp"
#include "core/os/threads.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr std::chrono::milliseconds debugger_check_period{100};

using SignalAction = struct sigaction;
using RawHandler = void (*)(int, siginfo_t*, void*);

std::array<SignalAction, NSIG> previous_actions;
std::array<SignalHandler, NSIG> signal_handlers;
FaultHandler own_fault_handler = nullptr;

void pass_on(const SignalAction& previous, int signal, siginfo_t* info, void* context) {
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
    if (signal == SIGSEGV && info->si_code > 0) leave_guarded_body();
    sigaction(signal, &previous, nullptr);
    // A fault happens again on return, and then leaves a core file that shows the right place.
    if ((signal != SIGSEGV && signal != SIGBUS) || info->si_code <= 0) ::raise(signal);
    return;
  }
  if ((previous.sa_flags & SA_RESETHAND) != 0) std::signal(signal, SIG_DFL);
  sigset_t blocked = previous.sa_mask;
  if ((previous.sa_flags & SA_NODEFER) == 0) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(signal, info, context);
  } else {
    previous.sa_handler(signal);
  }
}

bool is_own_fault(const siginfo_t* info, void* context) {
  if (info->si_code <= 0) return false;
  const int error = errno;
  const bool has_removed_cause = own_fault_handler(*info, *static_cast<ucontext_t*>(context));
  errno = error;
  return has_removed_cause;
}

void on_signal(int signal, siginfo_t* info, void* context) {
  if (signal == SIGSEGV && is_own_fault(info, context)) return;
  signal_handlers[signal](signal, *info, *static_cast<ucontext_t*>(context));
  pass_on(previous_actions[signal], signal, info, context);
}

void install(int signal, RawHandler handler, SignalAction* previous) {
  SignalAction action{};
  action.sa_sigaction = handler;
  // SA_NODEFER, because a guarded body is left by a jump that restores no signal mask.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(signal, &action, previous);
}

// Each handler of the application's gets a cover of its own. It may call the one that it replaced,
// or put that back, and so a single cover would go round in a circle.
constexpr std::size_t max_covered_handlers = 16;
std::array<SignalAction, max_covered_handlers> covered_actions;
std::atomic<std::size_t> covers_in_use = 0;

template <std::size_t index>
void cover(int signal, siginfo_t* info, void* context) {
  if (!is_own_fault(info, context)) pass_on(covered_actions[index], signal, info, context);
}

constexpr auto fault_covers = []<std::size_t... index>(std::index_sequence<index...>) {
  return std::array<RawHandler, max_covered_handlers>{cover<index>...};
}
(std::make_index_sequence<max_covered_handlers>());

// Null unless the action is a cover.
const SignalAction* covered_by(const SignalAction& action) {
  const auto* const found = std::ranges::find(fault_covers, action.sa_sigaction);
  return found == fault_covers.end() ? nullptr : &covered_actions[found - fault_covers.begin()];
}

bool cover_current_handler() {
  SignalAction current{};
  sigaction(SIGSEGV, nullptr, &current);
  if (current.sa_sigaction == on_signal || covered_by(current)) {
    // A program that puts it back with signal() takes its flags away.
    if ((current.sa_flags & SA_SIGINFO) == 0) install(SIGSEGV, current.sa_sigaction, nullptr);
    return true;
  }
  const auto is_current = [&](const SignalAction& action) {
    return action.sa_sigaction == current.sa_sigaction && action.sa_flags == current.sa_flags;
  };
  const std::size_t used = std::min(covers_in_use.load(), max_covered_handlers);
  std::size_t index = 0;
  while (index < used && !is_current(covered_actions[index])) ++index;
  if (index == used) index = covers_in_use++;
  if (index >= max_covered_handlers) return false;
  covered_actions[index] = current;
  install(SIGSEGV, fault_covers[index], nullptr);
  return true;
}

int covering_sigaction(int signal, const SignalAction* action, SignalAction* previous) noexcept {
  const int result = sigaction(signal, action, previous);
  if (signal != SIGSEGV || result != 0) return result;
  if (const SignalAction* covered = previous ? covered_by(*previous) : nullptr)
    *previous = *covered;
  cover_current_handler();
  return result;
}

sighandler_t covering_signal(int signal, sighandler_t handler) noexcept {
  SignalAction previous{};
  previous.sa_handler = std::signal(signal, handler);
  if (signal != SIGSEGV) return previous.sa_handler;
  cover_current_handler();
  const SignalAction* covered = covered_by(previous);
  return covered ? covered->sa_handler : previous.sa_handler;
}

struct SignalHooks {
  const std::array<ImportHook, 2> table{ImportHook::of("sigaction", covering_sigaction, sigaction),
                                        ImportHook::of("signal", covering_signal, std::signal)};
  ImportHooks hooks{table};
};

}  // namespace

void handle_signal(int signal, SignalHandler handler) {
  signal_handlers[signal] = handler;
  install(signal, on_signal, &previous_actions[signal]);
}

void handle_own_faults(FaultHandler handler) { own_fault_handler = handler; }

bool claim_own_faults() {
  if (!own_fault_handler) return false;
  immortal<SignalHooks>().hooks.refresh();
  return cover_current_handler();
}

bool would_notice_faults() {
  static bool has_blocking_thread = false;
  static bool is_debugged = false;
  static std::chrono::steady_clock::time_point next_check;
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  has_blocking_thread = has_blocking_thread || sigismember(&blocked, SIGSEGV) == 1;
  if (const auto now = std::chrono::steady_clock::now(); now >= next_check) {
    is_debugged = has_debugger();
    next_check = now + debugger_check_period;
  }
  return has_blocking_thread || is_debugged;
}

}  // namespace gpumock::core
