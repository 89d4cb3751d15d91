#include "cli/side_process.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>

namespace gpumock::cli {
namespace {

// So that what is sent by name to the command, as by pkill, does not come here too.
void rename_process(const char* name) {
  prctl(PR_SET_NAME, name);
  std::ifstream command_line("/proc/self/cmdline");
  std::size_t size = 0;
  for (std::string word; std::getline(command_line, word, '\0');) size += word.size() + 1;
  if (size != 0) std::strncpy(program_invocation_name, name, size - 1);
}

bool send_number(int socket, int number) {
  return send(socket, &number, sizeof number, MSG_NOSIGNAL) == sizeof number;
}

bool receive_number(int socket, int& number) {
  return TEMP_FAILURE_RETRY(recv(socket, &number, sizeof number, 0)) == sizeof number;
}

}  // namespace

SideProcess::SideProcess(const char* name, const std::function<int(int)>& answer,
                         const std::function<void()>& on_orphaned) {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) return;
  sigset_t all;
  sigset_t original;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &original);
  process_ = fork();
  const bool is_fork = process_ == 0;
  socket_ = sockets[is_fork ? 1 : 0];
  close(sockets[is_fork ? 0 : 1]);
  if (!is_fork) {
    sigprocmask(SIG_SETMASK, &original, nullptr);
    return;
  }
  try {
    rename_process(name);
    for (int message = 0; receive_number(socket_, message);) send_number(socket_, answer(message));
    on_orphaned();
  } catch (...) {
    // An exception must not carry the fork back into its parent's code.
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

SideProcess::~SideProcess() {
  if (process_ > 0) {
    kill(process_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
  }
  if (socket_ >= 0) close(socket_);
}

std::optional<int> SideProcess::ask(int message) const {
  int answer = 0;
  if (!send_number(socket_, message) || !receive_number(socket_, answer)) return std::nullopt;
  return answer;
}

}  // namespace gpumock::cli
