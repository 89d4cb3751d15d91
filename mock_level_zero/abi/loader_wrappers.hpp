#pragma once

namespace gpumock::level_zero {

// With several drivers, the loader gives the application a wrapper for each handle. Returns the
// handle inside it, or null if the value is no wrapper of this driver's.
const void* unwrap_loader_handle(const void* value);

}  // namespace gpumock::level_zero
