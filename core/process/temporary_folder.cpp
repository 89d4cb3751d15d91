#include "core/process/temporary_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <list>

#include "core/support/text.hpp"

namespace gpumock::core {
namespace {

// Removes the folder before the parent learns that this process has exited.
struct OwnedFolder {
  ~OwnedFolder() {
    std::error_code error;
    if (getpid() == owner) std::filesystem::remove_all(path, error);
  }

  std::string path;
  pid_t owner = getpid();
};

// For a kill or a crash. A shell in a session of its own waits for the end of a pipe that this
// process holds open. It is a grandchild, since the program may wait for all its children.
void start_remover(const std::string& folder) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], 3);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const char* words[] = {"sh", "-c", R"({ read -r _ <&3; command -p rm -rf "$0"; } &)",
                         folder.c_str(), nullptr};
  char* no_variables[] = {nullptr};
  if (pid_t shell = 0; posix_spawn(&shell, "/bin/sh", &actions, &attributes,
                                   const_cast<char**>(words), no_variables) == 0) {
    TEMP_FAILURE_RETRY(waitpid(shell, nullptr, 0));
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
}

}  // namespace

std::string make_temporary_folder() {
  const char* parent = std::getenv("TMPDIR");
  std::string folder = fmt::format("{}/gpumock-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
  if (!mkdtemp(folder.data())) {
    throw InputError(fmt::format("cannot make {}: {}", folder, std::strerror(errno)));
  }
  static std::list<OwnedFolder> owned;
  owned.emplace_back().path = folder;
  start_remover(folder);
  return folder + '/';
}

}  // namespace gpumock::core
