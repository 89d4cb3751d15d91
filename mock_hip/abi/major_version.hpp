#pragma once

namespace gpumock::hip {

// Of the libamdhip64 that this code is linked into.
[[gnu::visibility("hidden")]] extern const int major_version;

}  // namespace gpumock::hip
