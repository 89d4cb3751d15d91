#include "cli/leftovers.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include "core/report/journal.hpp"
#include "core/support/text.hpp"

namespace gpumock::cli {
namespace {

constexpr std::chrono::seconds leftover_patience{3};
constexpr std::chrono::milliseconds leftover_poll_period{10};

// The processes that this command has started, however indirectly. They have its journals' paths.
class Descendants {
 public:
  std::vector<pid_t> running() const {
    std::vector<pid_t> found;
    std::error_code error;
    std::filesystem::directory_iterator folder("/proc", error);
    for (; !error && folder != end(folder); folder.increment(error)) {
      const auto number = core::parse_unsigned(folder->path().filename().string());
      const auto process = static_cast<pid_t>(number.value_or(0));
      if (process <= 0 || process == command_ || getsid(process) != session_) continue;
      if (has_variable(folder->path() / "environ")) found.push_back(process);
    }
    return found;
  }

  // Sends the signal, unless it is 0, to each until none is left or patience ends.
  void await_end(int signal) const {
    const auto deadline = std::chrono::steady_clock::now() + leftover_patience;
    for (auto left = running(); !left.empty() && std::chrono::steady_clock::now() < deadline;
         left = running()) {
      for (const pid_t process : left) kill(process, signal);
      std::this_thread::sleep_for(leftover_poll_period);
    }
  }

 private:
  bool has_variable(const std::filesystem::path& environment) const {
    std::ifstream entries(environment);
    for (std::string entry; std::getline(entries, entry, '\0');) {
      if (entry.starts_with(variable_start_)) return true;
    }
    return false;
  }

  pid_t command_ = getpid();
  pid_t session_ = getsid(0);
  std::string variable_start_ = fmt::format("{}=/proc/{}/fd/", core::Journal::variable, command_);
};

int leave_session(int /*message*/) { return setsid(); }

}  // namespace

void interrupt_leftovers(const Interruption& interruption) {
  const Descendants descendants;
  for (const pid_t process : descendants.running()) {
    if (!interruption.reached_group || getpgid(process) != getpgrp())
      kill(process, interruption.signal);
  }
  // What ignores a hang-up is meant to outlive it.
  if (interruption.signal == SIGHUP) return;
  descendants.await_end(0);
  descendants.await_end(SIGKILL);
}

void kill_leftovers() { Descendants().await_end(SIGKILL); }

Watchdog::Watchdog(const std::function<void()>& clean_up)
    : process_("run-watchdog", leave_session, [&clean_up, descendants = Descendants()] {
        descendants.await_end(SIGKILL);
        clean_up();
      }) {
  // It must survive a SIGKILL to this process's group.
  process_.ask(0);
}

}  // namespace gpumock::cli
