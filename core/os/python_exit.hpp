// Hearing that Python is about to end, while its modules and their objects still exist.
#pragma once

namespace gpumock::core {

bool is_python_process();

// `handler` gets the function that is ending Python. It runs before the `atexit` functions that
// have been registered so far, and again after all. Any thread may call this, without Python's
// lock.
void call_when_python_ends(void (*handler)(const void* ending_function));

}  // namespace gpumock::core
