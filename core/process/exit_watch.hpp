// Looks for what the program keeps at the moment when it begins to end.
#pragma once

namespace gpumock::core {

// For Python's end, and for a call of exit() by this thread. It must not be called under the
// machine's lock.
void watch_for_exit();
// For when that moment was missed. It needs the lock.
void look_for_kept_objects_in_exit();

}  // namespace gpumock::core
