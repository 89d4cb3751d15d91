// Reads what HIP loads: an AMDGPU ELF code object, alone or in a clang offload bundle.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/support/result.hpp"
#include "cuda_hip/parameter.hpp"
#include "device_code/bytes.hpp"

namespace gpumock::hip {

struct KernelInfo {
  std::string name;
  std::vector<core::stream_api::Parameter> parameters;  // without the compiler's hidden ones
  std::size_t max_threads = 0;
  std::size_t shared_bytes = 0;
  std::size_t private_bytes = 0;
  std::size_t vector_registers = 0;
  std::size_t scalar_registers = 0;
};

struct VariableInfo {
  std::string name;
  std::size_t size = 0;
  std::vector<std::byte> initial_bytes;  // empty for zeros
};

struct CodeObject {
  std::string target;  // "gfx90a:xnack-"; empty before version 4 of the format
  std::vector<KernelInfo> kernels;
  std::vector<VariableInfo> variables;
};

// HIP is given no size, so this finds it from the image's own headers, as far as the memory goes.
core::images::Bytes measure_image(const void* image);
// The code object for this target. A refusal is a finding that names the cause.
core::Result<CodeObject> read_image(core::images::Bytes image, const std::string& target);

// From the MessagePack document in a code object's note. Throws core::images::Malformed.
CodeObject read_metadata(core::images::Bytes document);

}  // namespace gpumock::hip
