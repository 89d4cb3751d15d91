// Runs what may crash or hang, and keeps what it prints.
#pragma once

#include <string>
#include <vector>

#include "cli/variables.hpp"

namespace gpumock::cli {

struct Captured {
  // Empty if it ended by itself; otherwise "crashed with ...", "gave no answer ..." or the like.
  std::string mishap;
  int exit_status = 0;
  std::string out;
  std::string err;
};

// The first word is a path.
Captured run_captured(std::vector<std::string> command, const Variables& variables, double seconds);

// A file in memory, which leaves nothing behind. Throws std::system_error.
class MemoryFile {
 public:
  MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  int descriptor() const { return descriptor_; }
  std::string path() const;
  std::string contents() const;

 private:
  int descriptor_;
};

}  // namespace gpumock::cli
