// Tells a wait that nothing can end from one that is only long.
#pragma once

#include <functional>

namespace gpumock::core {

// Sleeps until `is_over()`, and returns true, or until it is certain or the `deadlock-ms` option
// makes it likely that this will never be so. Releases the lock meanwhile.
bool await_unless_stuck(const std::function<bool()>& is_over);

// Whether the application has a thread, besides this one, that is not waiting so.
bool has_other_threads();

// In a forked child, where they do not exist.
void forget_waiting_threads();

}  // namespace gpumock::core
