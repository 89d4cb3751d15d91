// Where redirected calls go.
#pragma once

namespace gpumock::preload {

// A handle for dlsym. If that fails, it prints why and gives null.
void* open_fake(const char* soname);
// The same, for the runtime of CUDA 12 or 13.
void* open_fake_runtime(int major_version);

}  // namespace gpumock::preload
