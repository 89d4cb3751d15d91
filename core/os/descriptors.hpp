// For descriptors that gpumock keeps open inside a program which knows nothing of them.
#pragma once

#include <fcntl.h>
#include <unistd.h>

namespace gpumock::core {

// A program that has closed its standard output would otherwise print into the file.
inline int moved_above_standard_error(int descriptor) {
  if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
  const bool closes_on_exec = (fcntl(descriptor, F_GETFD) & FD_CLOEXEC) != 0;
  const int moved =
      fcntl(descriptor, closes_on_exec ? F_DUPFD_CLOEXEC : F_DUPFD, STDERR_FILENO + 1);
  close(descriptor);
  return moved;
}

}  // namespace gpumock::core
