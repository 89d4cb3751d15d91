// The note in which a code object describes its kernels.
#pragma once

#include "device_code/bytes.hpp"
#include "device_code/signature.hpp"

namespace gpumock::device_code::amdgpu {

struct Metadata {
  std::string triple;  // with the target at its end; empty before version 4 of the format
  std::vector<KernelSignature> kernels;  // without the compiler's hidden parameters
};

// Throws Refusal.
Metadata read_metadata(Bytes note);

}  // namespace gpumock::device_code::amdgpu
