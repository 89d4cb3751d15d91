#include "engine/run/watch.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <utility>

#include "core/os/lock.hpp"
#include "core/os/sanitizers.hpp"
#include "core/support/terminal.hpp"

namespace gpumock::engine {
namespace {

constexpr std::chrono::seconds first_note_on_terminal{3};
constexpr std::chrono::seconds first_note_in_log{30};

std::atomic<unsigned> interruptions = 0;
// These two need the machine's lock.
unsigned listeners = 0;
struct sigaction applications_action;

void on_interrupt(int signal, siginfo_t* info, void* context) {
  ++interruptions;
  core::note_acquiring_load(&applications_action);
  if ((applications_action.sa_flags & SA_SIGINFO) != 0)
    return applications_action.sa_sigaction(signal, info, context);
  applications_action.sa_handler(signal);
}

// Without a handler, Ctrl-C ends the process anyway. One such as Python's only sets a flag, which
// nothing reads until the kernel is over.
void start_listening() {
  const core::MachineLock lock;
  if (listeners++ != 0) return;
  struct sigaction action {};
  sigaction(SIGINT, nullptr, &action);
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN ||
      action.sa_sigaction == on_interrupt)
    return;
  applications_action = action;
  core::note_releasing_store(&applications_action);
  action.sa_sigaction = on_interrupt;
  action.sa_flags |= SA_SIGINFO;
  sigaction(SIGINT, &action, nullptr);
}

void stop_listening() {
  const core::MachineLock lock;
  struct sigaction action {};
  sigaction(SIGINT, nullptr, &action);
  if (--listeners == 0 && action.sa_sigaction == on_interrupt)
    sigaction(SIGINT, &applications_action, nullptr);
}

}  // namespace

void Watch::stop() {
  if (std::exchange(is_listening_, false)) stop_listening();
}

bool Watch::look(Clock::time_point now) {
  if (!std::exchange(is_listening_, true)) {
    earlier_interruptions_ = interruptions;
    start_listening();
    next_note_ = isatty(STDERR_FILENO) != 0 ? first_note_on_terminal : first_note_in_log;
  }
  if (now - start_ >= next_note_) {
    core::print_error(
        fmt::format("note: kernel \"{}\" has been running for {} s; Ctrl-C ends it", kernel_,
                    std::chrono::duration_cast<std::chrono::seconds>(now - start_).count()));
    next_note_ *= 4;
  }
  return interruptions != earlier_interruptions_;
}

}  // namespace gpumock::engine
