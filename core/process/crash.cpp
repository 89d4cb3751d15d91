#include "core/process/crash.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <mutex>

#include "core/os/guarded_access.hpp"
#include "core/process/device_access.hpp"
#include "core/process/loader_crash.hpp"
#include "core/report/findings.hpp"

namespace gpumock::core {
namespace {

std::array<struct sigaction, NSIG> previous_actions;

bool is_memory_fault(int signal, const siginfo_t& info) {
  return (signal == SIGSEGV || signal == SIGBUS) && info.si_code > 0;
}

void pass_on(int signal, siginfo_t* info, void* context) {
  const struct sigaction& previous = previous_actions[signal];
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
    sigaction(signal, &previous, nullptr);
    // A fault happens again on return, and then leaves a core file that shows the right place.
    if (!is_memory_fault(signal, *info)) ::raise(signal);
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

// A handler that was installed over ours, as LLVM's may be, steps aside and raises the
// signal again.
bool is_raised_again(int signal, const siginfo_t& info) {
  return (signal == SIGSEGV || signal == SIGBUS) && info.si_code == SI_TKILL &&
         info.si_pid == getpid();
}

void on_deadly_signal(int signal, siginfo_t* info, void* context) {
  if (is_raised_again(signal, *info)) leave_guarded_body();
  if (is_memory_fault(signal, *info)) {
    leave_guarded_body();
    explain_if_device_memory(*info, *static_cast<ucontext_t*>(context));
    explain_if_loader_crashed(*info, *static_cast<ucontext_t*>(context));
  }
  print_held_back_findings();
  pass_on(signal, info, context);
}

void handle(int signal) {
  struct sigaction action {};
  action.sa_sigaction = on_deadly_signal;
  // SA_NODEFER, because a guarded body is left by a jump that restores no signal mask.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(signal, &action, &previous_actions[signal]);
}

}  // namespace

void install_fault_handlers() {
  for (const int signal : {SIGSEGV, SIGBUS}) handle(signal);
}

void install_abort_handlers() {
  static std::once_flag once;
  std::call_once(once, [] {
    for (const int signal : {SIGABRT, SIGFPE, SIGILL}) handle(signal);
  });
}

}  // namespace gpumock::core
