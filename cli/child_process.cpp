#include "cli/child_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

namespace gpumock::cli {
namespace {

pid_t spawn(std::vector<std::string>& command, const sigset_t& signal_mask) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  const auto failure = [&](int error) {
    return std::system_error(error, std::generic_category(), "cannot run " + command[0]);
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
    execvp(arguments[0], arguments.data());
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

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info{};
    const int signal = sigwaitinfo(&awaited, &info);
    // A terminal's Ctrl-C has reached the child already.
    if (signal > 0 && signal != SIGCHLD && info.si_code != SI_KERNEL) kill(child, signal);
  }
  if (WIFSIGNALED(status)) return {.signal = WTERMSIG(status)};
  return {.exit_status = WEXITSTATUS(status)};
}

}  // namespace gpumock::cli
