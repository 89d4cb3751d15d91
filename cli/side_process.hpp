#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

namespace gpumock::cli {

// A fork of this process that answers its messages, and blocks every signal that it can.
class SideProcess {
 public:
  // `answer` runs in the fork for each message. `on_orphaned` does if this process dies first.
  // Where no more processes can be made, there is none.
  SideProcess(const char* name, const std::function<int(int)>& answer,
              const std::function<void()>& on_orphaned);
  SideProcess(const SideProcess&) = delete;
  SideProcess& operator=(const SideProcess&) = delete;
  ~SideProcess();

  // Empty if the fork is gone.
  std::optional<int> ask(int message) const;

 private:
  pid_t process_ = -1;
  int socket_ = -1;
};

}  // namespace gpumock::cli
