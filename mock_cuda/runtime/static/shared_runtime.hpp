// Finds the libcudart.so.13 that the static library passes its calls to.
#pragma once

namespace gpumock::cudart {

// Null if there is none; dlerror() then says what was tried last.
[[gnu::visibility("hidden")]] void* open_shared_runtime();

}  // namespace gpumock::cudart
