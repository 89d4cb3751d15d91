// Runs a buggy program and its repaired twin.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace gpumock::tests {

// Under the eager, lazy and random schedules, the buggy program must raise each of the rules and no
// other error, and the repaired one nothing at all. Each run has its own leak check. For a test of
// a fixture that derives from FakeTest.
void check_bug_kind(const std::vector<std::string>& rules,
                    const std::function<void(bool buggy)>& program);

// For legal code: no finding under any of those schedules.
void check_legal(const std::function<void()>& program);

}  // namespace gpumock::tests
