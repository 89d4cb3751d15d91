#include "core/process/crash.hpp"

#include <unistd.h>

#include <csignal>
#include <mutex>

#include "core/os/address_space.hpp"
#include "core/os/checked_io.hpp"
#include "core/os/guarded_access.hpp"
#include "core/os/signals.hpp"
#include "core/process/device_access.hpp"
#include "core/process/host_access.hpp"
#include "core/process/loader_crash.hpp"
#include "core/report/findings.hpp"

namespace gpumock::core {
namespace {

bool is_memory_fault(int signal, const siginfo_t& info) {
  return (signal == SIGSEGV || signal == SIGBUS) && info.si_code > 0;
}

// A handler that was installed over ours, as LLVM's may be, steps aside and raises the
// signal again.
bool is_raised_again(int signal, const siginfo_t& info) {
  return (signal == SIGSEGV || signal == SIGBUS) && info.si_code == SI_TKILL &&
         info.si_pid == getpid();
}

void on_deadly_signal(int signal, siginfo_t& info, ucontext_t& context) {
  if (is_raised_again(signal, info)) leave_guarded_body();
  if (is_memory_fault(signal, info)) {
    leave_guarded_body();
    explain_if_device_memory(info, context);
    explain_if_loader_crashed(info, context);
  }
  report_doubtful_reads_in_crash();
  print_held_back_findings();
}

}  // namespace

void install_fault_handlers() {
  handle_own_faults([](const siginfo_t& info, const ucontext_t& context) {
    if (let_host_access_go_on(info, context)) return true;
    // The program's own handler may mean to open a page that it has protected.
    if (info.si_code != SEGV_ACCERR || may_be_protected(info.si_addr) ||
        bytes_behind_device_address(reinterpret_cast<std::uintptr_t>(info.si_addr)))
      leave_guarded_body();
    return false;
  });
  for (const int signal : {SIGSEGV, SIGBUS}) handle_signal(signal, on_deadly_signal);
}

void install_abort_handlers() {
  static std::once_flag once;
  std::call_once(once, [] {
    for (const int signal : {SIGABRT, SIGFPE, SIGILL}) handle_signal(signal, on_deadly_signal);
  });
}

}  // namespace gpumock::core
