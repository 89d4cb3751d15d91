// Reads what HIP loads: an AMDGPU ELF code object, or a clang offload bundle of those, of LLVM
// bitcode or of SPIR-V. It needs no lock, and never throws for a bad image.
#pragma once

#include "device_code/module_interface.hpp"
#include "device_code/readable_prefix.hpp"

namespace gpumock::device_code::amdgpu {

// It has at least one of these.
struct Image {
  std::optional<ModuleInterface> machine_code;
  std::vector<std::string> bitcodes;  // one for each translation unit
  std::vector<std::byte> spirv;
};

using Outcome = ImageOrRefusal<Image>;

// HIP is given no size, so this finds it from the image's own headers, as far as the memory goes.
Bytes measure(const void* image, ReadableTest is_readable);

// The code for a device such as "gfx90a:xnack-".
Outcome load(Bytes image, const std::string& target);

}  // namespace gpumock::device_code::amdgpu
