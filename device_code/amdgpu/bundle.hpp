// Clang's offload bundles, which hold code for several devices, and the names of those devices.
#pragma once

#include "device_code/readable_prefix.hpp"

namespace gpumock::device_code::amdgpu {

// Plain or compressed.
bool is_bundle(Bytes image);
// Grows the prefix to the bundle's end. A compressed one of version 1 does not say where that is.
void cover_bundle(ReadablePrefix& prefix);

// What a device such as "gfx90a:xnack-" runs: the entry for its own processor, or else that for
// its family, or else SPIR-V. Throws Refusal.
std::vector<std::byte> unbundle(Bytes bundle, const std::string& target);
std::string make_bundle(std::string_view code, const std::string& target);

// Throws Refusal unless the device runs code for that target triple.
void require_target(std::string_view triple, const std::string& target);

}  // namespace gpumock::device_code::amdgpu
