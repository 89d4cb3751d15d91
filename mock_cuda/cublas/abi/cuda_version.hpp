// Each exporting library has its own definition.
#pragma once

namespace gpumock::cublas {

// That of the CUDA which the library came with: 13000 for 13.0.
[[gnu::visibility("hidden")]] extern const int cuda_version;

}  // namespace gpumock::cublas
