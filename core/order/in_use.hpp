// Raises `destroyed-in-use` for an object that ends before the commands that need it are known to.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/order/queue.hpp"

namespace gpumock::core {

// For a call that neither waits nor defers; `verb` is "freed" or "reset". A task uses its queue
// too. Returns whether it raised the finding.
bool report_if_in_use(const Object& object, std::string_view verb);
// One that the host does not know to have finished; null if there is none.
const Activity* find_unknown_user(const Object& object);
Tasks unfinished_users_of(const Object& object);
std::span<const Ref<Activity>> started_users_of(const Object& object);

// For the timeline, as a task is added, starts and finishes.
void begin_uses(Task& task);
void check_uses(const Task& task);
// For an object that the task turned out to use only as it ran.
void add_late_use(Task& task, Object& object);
void end_uses(const Uses& uses, Queue& queue);

}  // namespace gpumock::core
