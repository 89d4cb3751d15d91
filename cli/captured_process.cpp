#include "cli/captured_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <optional>
#include <system_error>

#include "cli/child_process.hpp"
#include "cli/exit_status.hpp"

namespace gpumock::cli {
namespace {

constexpr off_t most_captured_bytes = off_t{16} << 20;

std::optional<int> status_within(pid_t child, double seconds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  for (int status = 0; std::chrono::steady_clock::now() < deadline; usleep(2000)) {
    if (waitpid(child, &status, WNOHANG) == child) return status;
  }
  return std::nullopt;
}

}  // namespace

MemoryFile::MemoryFile() : descriptor_(memfd_create("gpumock", MFD_CLOEXEC)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

std::string MemoryFile::contents() const {
  std::string text(std::clamp<off_t>(lseek(descriptor_, 0, SEEK_END), 0, most_captured_bytes), 0);
  text.resize(std::max<ssize_t>(pread(descriptor_, text.data(), text.size(), 0), 0));
  return text;
}

Captured run_captured(std::vector<std::string> command, const Variables& variables,
                      double seconds) {
  if (access(command[0].c_str(), X_OK) != 0) {
    return {.mishap = fmt::format("cannot be tried: {}: {}", command[0], std::strerror(errno))};
  }
  std::vector<std::string> assignments;
  for (const auto& [name, value] : variables) assignments.emplace_back(name + '=') += value;
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> environment = pointers_to(assignments);
  const MemoryFile out;
  const MemoryFile err;
  // Where it is ignored, the system discards a child's status.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core_file{};
    setrlimit(RLIMIT_CORE, &no_core_file);
    dup2(out.descriptor(), STDOUT_FILENO);
    dup2(err.descriptor(), STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    execve(arguments[0], arguments.data(), environment.data());
    _exit(not_executable_status);
  }

  Captured result;
  if (const std::optional<int> status = status_within(child, seconds); !status) {
    kill(child, SIGKILL);
    // One that is stuck inside a kernel driver does not die at once.
    status_within(child, 1);
    result.mishap = fmt::format("gave no answer in {} s", seconds);
  } else if (WIFSIGNALED(*status)) {
    result.mishap =
        fmt::format("crashed with signal {} ({})", WTERMSIG(*status), strsignal(WTERMSIG(*status)));
  } else {
    result.exit_status = WEXITSTATUS(*status);
  }
  result.out = out.contents();
  result.err = err.contents();
  return result;
}

}  // namespace gpumock::cli
