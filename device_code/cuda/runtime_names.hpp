// Recognises NVIDIA's CUDA runtime by the names in a symbol table. It needs no C++ library.
#pragma once

#include <string_view>

namespace gpumock::device_code {

class RuntimeNames {
 public:
  // For each symbol that the file defines.
  constexpr void add(std::string_view name, bool is_local) {
    // The shared runtime's version node, or a local symbol of the static one's: stripping those
    // removes public functions too. A shim with the same public names has neither.
    is_runtime_ |=
        name.starts_with("libcudart.so.") ||
        (is_local && (name.starts_with("libcudart_static_") || name.starts_with("__cudart")));
    has_name_of_12_ |= name == "cudaGetDeviceProperties_v2";
    has_name_of_13_ |= name == "cudaMemGetDefaultMemPool";
  }

  constexpr bool is_runtime() const { return is_runtime_; }
  // 12 or 13; 0 for any other.
  constexpr int major_version() const {
    if (!is_runtime_) return 0;
    return has_name_of_13_ ? 13 : has_name_of_12_ ? 12 : 0;
  }

 private:
  bool is_runtime_ = false;
  bool has_name_of_12_ = false;
  bool has_name_of_13_ = false;
};

}  // namespace gpumock::device_code
