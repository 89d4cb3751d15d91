// Signal handlers. Each says what gpumock knows, and then lets the signal take its usual course.
#pragma once

namespace gpumock::core {

// For memory faults: in guarded copies, and in a loader that was given a garbage handle.
void install_fault_handlers();
// For the other deaths, so that a test which aborts still shows the findings that were held back.
void install_abort_handlers();

}  // namespace gpumock::core
