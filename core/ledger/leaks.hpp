#pragma once

#include <cstdint>

namespace gpumock::core {

class Object;

// Raises one `leak` for each creation site whose objects the application still holds, roots first.
// What it reports is not reported again.
void report_leaks();
// At exit, those that it has kept are `kept-at-exit` instead.
void report_leaked_and_kept_objects();
std::uint64_t count_leaked_references();

// In a forked child, where every reference that exists is the parent's concern.
void excuse_all_references();

// Around a test or a round. References from before it are no leak of its own, but may be one later.
void set_aside_references();
void restore_references();

// References taken between these count as if they were from before the test.
void begin_lasting_references();
void end_lasting_references();
// So do all but `except` of those that the test holds to this object.
void mark_references_lasting(Object& object, std::uint32_t except = 0);

}  // namespace gpumock::core
