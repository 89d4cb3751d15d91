#pragma once

#include "cli/side_process.hpp"

namespace gpumock::cli {

// A signal does not say whether it was sent to one process or to its group. Another member knows.
class SignalWitness {
 public:
  SignalWitness();

  // Whether a signal that this process has just received went to its whole group.
  bool has_seen(int signal) const { return process_.ask(signal) == 1; }

 private:
  SideProcess process_;
};

}  // namespace gpumock::cli
