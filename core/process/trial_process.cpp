#include "core/process/trial_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

namespace gpumock::core {
namespace {

thread_local bool forks_a_trial = false;

void detach_from(pid_t parent) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  const int nothing = open("/dev/null", O_RDWR);
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    dup2(nothing, descriptor);
  }
  // Crashes are expected here, and the replay can leave a core file.
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
}

}  // namespace

bool is_forking_a_trial() { return forks_a_trial; }

TrialProcess::TrialProcess(const std::function<int(const Journal&)>& body,
                           bool lists_fallible_calls) {
  journal_.counters().lists_fallible_calls = lists_fallible_calls ? 1 : 0;
  const pid_t parent = getpid();
  forks_a_trial = true;
  process_ = fork();
  forks_a_trial = false;
  if (process_ < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a run of the sweep");
  }
  if (process_ > 0) {
    setpgid(process_, process_);
    return;
  }
  detach_from(parent);
  try {
    _exit(body(journal_));
  } catch (...) {
    // An exception must not carry the child back into its parent's code.
    std::abort();
  }
}

TrialProcess::~TrialProcess() {
  kill(-process_, SIGKILL);
  kill(process_, SIGKILL);
  while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::optional<Ending> TrialProcess::ending() const {
  // It stays a zombie for now, which keeps its group's number from being handed out again.
  siginfo_t info{};
  if (waitid(P_PID, process_, &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot wait for a run of the sweep (is SIGCHLD ignored?)");
  }
  if (info.si_pid == 0) return std::nullopt;
  return info.si_code == CLD_EXITED ? Ending{.exit_status = info.si_status}
                                    : Ending{.signal = info.si_status};
}

}  // namespace gpumock::core
