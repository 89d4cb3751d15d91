// Where redirected calls go.
#pragma once

namespace gpumock::preload {

// A handle for dlsym, for CUDA 12 or 13. If that fails, it prints why and gives null.
void* open_fake_runtime(int major_version);

}  // namespace gpumock::preload
