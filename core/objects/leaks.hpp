#pragma once

namespace gpumock::core {

// Raises one `leak` for each creation site whose objects the application still holds, roots first.
// What it reports is not reported again.
void report_leaks();

// In a forked child, where every reference that exists is the parent's concern.
void excuse_all_references();

// Around a test or a round. References from before it are no leak of its own, but may be one later.
void set_aside_references();
void restore_references();

}  // namespace gpumock::core
