#include "engine/translator.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <optional>

#include "core/support/text.hpp"
#include "device_code/bytes.hpp"

namespace gpumock::engine {
namespace {

// A socket, where a pipe would raise SIGPIPE if the translator ended early.
class Channel {
 public:
  Channel() {
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends_) != 0) ends_[0] = ends_[1] = -1;
  }
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() {
    close(ends_[0]);
    close(ends_[1]);
  }

  int childs_end() const { return ends_[1]; }
  void close_childs_end() { close(std::exchange(ends_[1], -1)); }

  void send_all(std::string_view text) const {
    while (!text.empty()) {
      const ssize_t sent = send(ends_[0], text.data(), text.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) break;
      text.remove_prefix(std::max<ssize_t>(sent, 0));
    }
    shutdown(ends_[0], SHUT_WR);
  }

  std::string receive_all() const {
    std::string text;
    char block[1 << 16];
    for (ssize_t got = 0;
         (got = read(ends_[0], block, sizeof block)) > 0 || (got < 0 && errno == EINTR);)
      text.append(block, std::max<ssize_t>(got, 0));
    return text;
  }

 private:
  int ends_[2];
};

}  // namespace

Translation run_translator(const device_code::spirv::PlainModule& module) {
  // Damage can make it loop or allocate without end, so a shell sets limits first.
  std::string command =
      "ulimit -c 0; ulimit -t 120; ulimit -v 8000000; exec \"$0\" -r --spirv-target-env=CL2.0 -o - "
      "-";
  if (module.has_argument_info) command += " --spirv-gen-kernel-arg-name-md";
  const char* arguments[] = {"sh", "-c", command.c_str(), GPUMOCK_SPIRV_TRANSLATOR, nullptr};
  const char* environment[] = {"LLVM_DISABLE_SYMBOLIZATION=1", nullptr};
  if (access(GPUMOCK_SPIRV_TRANSLATOR, X_OK) != 0)
    return {.problem =
                "gpumock needs " GPUMOCK_SPIRV_TRANSLATOR " to read SPIR-V, and cannot run it"};

  Channel code;
  Channel messages;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, code.childs_end(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, code.childs_end(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, messages.childs_end(), STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, "/bin/sh", &actions, nullptr, const_cast<char**>(arguments),
                                const_cast<char**>(environment));
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    return {.problem =
                fmt::format("the SPIR-V translator cannot be started: {}", std::strerror(error))};
  code.close_childs_end();
  messages.close_childs_end();

  code.send_all(device_code::as_text(std::as_bytes(std::span(module.words))));
  std::string bitcode = code.receive_all();
  const std::vector<std::string> lines = core::split(messages.receive_all(), '\n');
  // The application may reap children itself, so the output counts and not the status.
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  if (bitcode.starts_with("BC")) return {std::move(bitcode)};
  const bool has_reason = !lines.empty() && !lines.front().starts_with("PLEASE");
  return {.problem = "the SPIR-V is invalid, or too new for LLVM " GPUMOCK_LLVM_MAJOR
                     "'s translator: " +
                     (has_reason ? lines.front() : "it crashed")};
}

}  // namespace gpumock::engine
