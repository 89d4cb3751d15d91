// From source, SPIR-V, bitcode or PTX to a module. These functions are slow and thread-safe, and
// must not be called under the machine's lock.
#pragma once

#include <span>

#include "device_code/cuda/ptx/syntax.hpp"
#include "device_code/spirv/module.hpp"
#include "engine/cache.hpp"

namespace gpumock::engine {

Built compile_opencl_c(const OpenClSource& source, const Cache& cache);
Built translate_spirv(std::span<const std::byte> bytes,
                      std::span<const device_code::spirv::Specialization> values,
                      const Cache& cache);
// Translates one kernel. On failure, the log is a phrase that can follow "because".
Built translate_ptx(std::vector<device_code::cuda::ptx::Definition> definitions,
                    const Cache& cache);
// For HIP: clang's output for an AMD GPU, as bitcode parts to be linked, or as SPIR-V. On failure,
// the log is such a phrase too.
Built translate_amdgpu(std::span<const std::string> parts, const Cache& cache);
Built translate_amdgpu_spirv(std::span<const std::byte> bytes, const Cache& cache);
// Compiles HIP source to one such part. The arguments are those of clang's driver.
ClangOutput compile_hip(const ClangSource& source);
// The result imports what no input exports.
Built link(std::span<const Module* const> inputs, const Cache& cache);

}  // namespace gpumock::engine
