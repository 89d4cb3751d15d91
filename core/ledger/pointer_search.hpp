// Counts the application's pointers to objects, as LeakSanitizer would: any aligned word of a root,
// or of a block that can be reached from one, may be a pointer.
#pragma once

#include <span>
#include <vector>

namespace gpumock::core {

class Object;
struct CallerState;
struct MemorySpan;

// Those to which it has a pointer for each of its references, other than in or through `ignored`.
std::vector<const Object*> still_pointed_to(std::span<const Object* const> objects,
                                            const CallerState& caller, MemorySpan ignored);

}  // namespace gpumock::core
