#pragma once

namespace gpumock::core {

// Tells the driver's threads from the application's, in a debugger and at exit.
inline constexpr const char* driver_thread_name = "gpumock";

}  // namespace gpumock::core
