// The fixture's check of the context stack.
#pragma once

#include <vector>

namespace gpumock::detail {

// Empty on a real driver.
std::vector<const void*> read_context_stack();
// Fails the test if a context of `before` is still alive but no longer in its place, or if the
// stack has grown. Making a first context current is no change: programs rarely undo that.
void verify_context_stack(const std::vector<const void*>& before, bool may_have_grown);

}  // namespace gpumock::detail
