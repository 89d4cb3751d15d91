// Reads what HIP loads: an AMDGPU ELF code object, alone or in a clang offload bundle. It needs no
// lock, and never throws for a bad image.
#pragma once

#include "device_code/module_interface.hpp"
#include "device_code/readable_prefix.hpp"

namespace gpumock::device_code::amdgpu {

using Outcome = ImageOrRefusal<ModuleInterface>;

// HIP is given no size, so this finds it from the image's own headers, as far as the memory goes.
Bytes measure(const void* image, ReadableTest is_readable);

// The code object for a device such as "gfx90a:xnack-". Only a compressed bundle is not_supported.
Outcome load(Bytes image, const std::string& target);

}  // namespace gpumock::device_code::amdgpu
