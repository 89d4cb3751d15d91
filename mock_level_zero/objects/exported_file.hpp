#pragma once

#include <unistd.h>

#include <utility>

#include "core/os/shared_pages.hpp"

namespace gpumock::level_zero {

// The descriptor that all IPC handles of some memory name, until that is freed.
class ExportedFile {
 public:
  int of(const core::SharedPages& pages) {
    if (file_ < 0) file_ = pages.new_file();
    return file_;
  }
  void close() {
    if (file_ >= 0) ::close(std::exchange(file_, -1));
  }

 private:
  int file_ = -1;
};

}  // namespace gpumock::level_zero
