// A rejected launch is a warning, since the program may handle the error code. An error follows
// once the program has shown that it ignored the code.
#pragma once

#include "core/sim/command.hpp"

namespace gpumock::core {

// The next launch of this thread is a <<<>>>, which throws its code away. It needs no lock.
void expect_launch_without_code();
// At the end of each call that launches. `code` is 0 if it succeeded.
void note_launch_outcome(Code code);
// This thread has asked for its last error, and was given one.
void note_last_error_read();
// At exit or at the end of a test, when the program can no longer ask.
void report_unread_errors();
// In a forked child.
void forget_unread_errors();

// Whether a launch has been rejected, and none has succeeded since.
extern constinit bool awaits_result_of_rejected_launch;
// Reports a download of never-written device memory, which that launch was presumably meant to
// fill.
void check_for_missing_result(const Command& command);

}  // namespace gpumock::core
