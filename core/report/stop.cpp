#include "core/report/stop.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "core/config/options.hpp"
#include "core/os/crash_output.hpp"
#include "core/os/threads.hpp"

namespace gpumock::core {

std::atomic<Breakpoint (*)(const Frames& frames)> make_kernel_breakpoint = nullptr;

bool is_a_stop(const Finding& finding) {
  return std::ranges::any_of(options().stops, [&](const std::string& stop) {
    return stop == "warning" || stop == severity_name(finding.severity) ||
           stop == rule_row(finding.rule).id;
  });
}

void stop_for_debugger(const Frames& in_kernel) {
  if (!has_debugger()) {
    write_to_crash_output(
        "gpumock: note: --stop-at aborts the program, as no debugger is attached\n");
    std::abort();
  }
  const auto make = make_kernel_breakpoint.load();
  if (const Breakpoint trap = make && !in_kernel.empty() ? make(in_kernel) : nullptr) return trap();
  // The driver's threads block it.
  sigset_t trap_signal;
  sigset_t earlier;
  sigemptyset(&trap_signal);
  sigaddset(&trap_signal, SIGTRAP);
  pthread_sigmask(SIG_UNBLOCK, &trap_signal, &earlier);
  std::raise(SIGTRAP);
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
}

}  // namespace gpumock::core
