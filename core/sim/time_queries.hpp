// Finds a program that asks for a command's time without waiting, and makes do with "not ready".
#pragma once

#include <span>

#include "core/order/task.hpp"

namespace gpumock::core {

// Like Executor::query(), for a call that gives the time of these tasks.
bool query_for_time(std::span<const Ref<Task>> tasks);
// For an API that makes that query itself.
void note_time_query(std::span<const Ref<Task>> tasks, bool is_answered);
// At exit or at the end of a test, when the program can no longer ask again.
void report_unanswered_time_queries();
void forget_time_queries();

}  // namespace gpumock::core
