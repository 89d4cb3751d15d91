// Tells the objects that a program keeps until it ends from those that it has lost.
#pragma once

namespace gpumock::core {

class Object;
struct CallerState;

// To be called as the program begins to end, before destructors take its containers apart, and
// again for what is made later. The first call that sees an object decides whether it is pointed
// to.
void look_for_kept_objects(const CallerState& caller);
// Whether it was pointed to, and the program has not tried to release it.
bool is_kept(const Object& object);

}  // namespace gpumock::core
