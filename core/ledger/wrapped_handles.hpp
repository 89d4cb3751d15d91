// A loader that serves several drivers may give the application wrappers of its own, in place of
// their handles. Both functions need the machine's lock.
#pragma once

namespace gpumock::core {

// Takes any value. Returns the handle inside it, or null if it is no wrapper.
using Unwrapper = const void* (*)(const void* value);

void set_unwrapper(Unwrapper unwrapper);

// Null if the value is no wrapper. The loader frees a wrapper with its object, so a dead object's
// wrapper is recognised only if it was seen while the object was live.
const void* unwrap_handle(const void* value);

}  // namespace gpumock::core
