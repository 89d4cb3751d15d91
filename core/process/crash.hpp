// Signal handlers. Each says what gpumock knows, and then lets the signal take its usual course.
#pragma once

#include <string_view>

namespace gpumock::core {

// For memory faults: in guarded copies, and in a loader that was given a garbage handle.
void install_fault_handlers();
// For the other deaths, so that a test which aborts still shows the findings that were held back.
void install_abort_handlers();

// For the last words of a process that dies during a test: standard error, unless a test framework
// that captures it has named another descriptor. These need no lock.
void set_crash_output(int descriptor);
void write_to_crash_output(std::string_view text);

}  // namespace gpumock::core
