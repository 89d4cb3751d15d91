#pragma once

#include <string>
#include <system_error>
#include <vector>

#include "core/report/run_report.hpp"

namespace gpumock::cli {

class CannotRun : public std::system_error {
 public:
  using std::system_error::system_error;
};

// Runs the command to its end. Signals that would end this process go to it instead, so that its
// findings can still be reported. Throws CannotRun.
core::Ending run_child_process(std::vector<std::string> command);
int shell_status(const core::Ending& ending);
// A line for standard error.
std::string describe_death(int signal);

// The words as exec takes them, with a null pointer at the end.
std::vector<char*> pointers_to(std::vector<std::string>& words);
// Replaces this process, as a shell's `exec` does. If it returns, errno says why.
void execute(std::vector<std::string>& command);

// Under `nohup`, or in the background of a script, some signals are not meant for this process.
bool is_ignored(int signal);
// After Ctrl-C, a shell stops its script or loop only if the command has died of the signal.
void die_of_interrupt_at_exit();

}  // namespace gpumock::cli
