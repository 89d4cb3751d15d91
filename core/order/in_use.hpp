// Raises `destroyed-in-use` for an object that is destroyed before the host knows that the commands
// which use it have finished.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/order/queue.hpp"

namespace gpumock::core {

// For a call that destroys the object without waiting or deferring; `verb` is "freed" or "reset". A
// task also counts as using its queue. Returns whether it raised the finding.
bool report_if_in_use(const Object& object, std::string_view verb);
// The newest user that the host does not know to have finished; null if there is none.
const Activity* find_unknown_user(const Object& object);
Tasks unfinished_users_of(const Object& object);
std::span<const Ref<Activity>> started_users_of(const Object& object);

// The timeline calls begin_uses() when a task is added, check_uses() when it starts, and end_uses()
// when it finishes.
void begin_uses(Task& task);
void check_uses(const Task& task);
// For an object whose use is discovered only while the task runs.
void add_late_use(Task& task, Object& object);
void end_uses(const Uses& uses, Queue& queue);

}  // namespace gpumock::core
