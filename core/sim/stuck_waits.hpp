// Tells a wait that nothing can end from one that is only long.
#pragma once

#include <functional>

namespace gpumock::core {

// Sleeps until `is_over()`, and returns true. Returns false once the wait is certain never to end,
// or has made no progress for as long as the `deadlock-ms` option allows. Releases the lock
// meanwhile.
bool await_unless_stuck(const std::function<bool()>& is_over);

// Whether the application has another thread that is not itself inside await_unless_stuck().
bool has_other_threads();

// Call this in a forked child, which has none of the parent's other threads.
void forget_waiting_threads();

}  // namespace gpumock::core
