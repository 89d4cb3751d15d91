#include "probe/answers.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

namespace gpumock::probe {
namespace {

int answer_file = STDOUT_FILENO;

}  // namespace

void reserve_standard_output() {
  answer_file = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);
}

void say(std::string_view key, std::string_view value) {
  std::string line = std::string(key) + ' ' + std::string(value);
  const auto is_control = [](unsigned char letter) { return letter < ' '; };
  std::ranges::replace_if(line, is_control, ' ');
  dprintf(answer_file, "%s\n", line.c_str());
}

}  // namespace gpumock::probe
