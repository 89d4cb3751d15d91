#include "cli/child_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>

#include "cli/exit_status.hpp"
#include "cli/leftovers.hpp"
#include "cli/side_process.hpp"

namespace gpumock::cli {
namespace {

// `timeout` signals its child and then its group, which is meant as one signal.
constexpr std::chrono::milliseconds same_signal_time{50};

int was_received_just_now(int signal) {
  using Clock = std::chrono::steady_clock;
  static std::map<int, Clock::time_point> last_seen;
  const bool is_recent = Clock::now() - last_seen[signal] < same_signal_time;
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, signal);
  const timespec patience{0, is_recent ? 0 : std::chrono::nanoseconds(same_signal_time).count()};
  if (sigtimedwait(&wanted, nullptr, &patience) != signal) return is_recent ? 1 : 0;
  last_seen[signal] = Clock::now();
  return 1;
}

pid_t spawn(std::vector<std::string>& command, const sigset_t& signal_mask) {
  const auto failure = [&](int error) {
    return CannotRun(error, std::generic_category(), "cannot run " + command[0]);
  };
  // It carries the reason if exec fails, and otherwise just closes.
  int error_pipe[2];
  if (pipe2(error_pipe, O_CLOEXEC) != 0) throw failure(errno);
  const pid_t parent = getpid();
  const pid_t child = fork();
  int error = child < 0 ? errno : 0;
  if (child == 0) {
    // SIGKILL cannot be passed on, and the program must not outlive a time-out that sends it.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(EXIT_FAILURE);
    sigprocmask(SIG_SETMASK, &signal_mask, nullptr);
    execute(command);
    error = errno;
    [[maybe_unused]] const ssize_t sent = write(error_pipe[1], &error, sizeof error);
    _exit(EXIT_FAILURE);
  }
  close(error_pipe[1]);
  if (read(error_pipe[0], &error, sizeof error) > 0) waitpid(child, nullptr, 0);
  close(error_pipe[0]);
  if (error != 0) throw failure(error);
  return child;
}

}  // namespace

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

void execute(std::vector<std::string>& command) {
  execvp(command[0].c_str(), pointers_to(command).data());
}

bool is_ignored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

void die_of_interrupt_at_exit() {
  std::atexit([] {
    std::signal(SIGINT, SIG_DFL);
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_UNBLOCK, &interrupt, nullptr);
    std::raise(SIGINT);
  });
}

core::Ending run_child_process(std::vector<std::string> command) {
  sigset_t awaited;
  sigset_t original;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
    sigaddset(&awaited, signal);
  }
  // Where it is ignored, the system discards a child's status.
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &original);
  const pid_t child = spawn(command, original);
  // A signal does not say whether it was sent to one process or to its group. Another member knows.
  const SideProcess witness("signal-witness", was_received_just_now, [] {});

  std::optional<Interruption> interruption;
  bool was_typed = false;
  const auto pass_on = [&](int signal, const siginfo_t& info) {
    if (signal <= 0 || signal == SIGCHLD) return;
    const bool reached_group = witness.ask(signal) == 1;
    // A second Ctrl-C would cut the program's clean-up short.
    if (!reached_group || getpgid(child) != getpgrp()) kill(child, signal);
    if (signal == SIGUSR1 || signal == SIGUSR2 || is_ignored(signal)) return;
    interruption = {signal, reached_group};
    was_typed = signal == SIGINT && info.si_code == SI_KERNEL;
  };
  siginfo_t info{};
  // The child stays a zombie for now, so that its number is no other process's.
  while (waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0) {
    pass_on(sigwaitinfo(&awaited, &info), info);
    info = {};
  }
  // A signal to the whole group may have ended it before this process looked.
  const timespec no_time{};
  for (int signal = 0; (signal = sigtimedwait(&awaited, &info, &no_time)) > 0;)
    pass_on(signal, info);

  int status = 0;
  waitpid(child, &status, 0);
  if (interruption && status != 0) interrupt_leftovers(*interruption);
  if (was_typed && WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) die_of_interrupt_at_exit();
  if (WIFSIGNALED(status)) return {.signal = WTERMSIG(status)};
  return {.exit_status = WEXITSTATUS(status)};
}

int shell_status(const core::Ending& ending) {
  return ending.signal ? signal_status_base + *ending.signal : ending.exit_status.value_or(0);
}

std::string describe_death(int signal) {
  return fmt::format("gpumock: the program was killed by signal {} ({})\n", signal,
                     strsignal(signal));
}

}  // namespace gpumock::cli
