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
// Of one kernel. The log of a failure is a reason that follows "because".
Built translate_ptx(std::vector<device_code::cuda::ptx::Definition> definitions,
                    const Cache& cache);
// Of HIP: what clang has made for an AMD GPU, in parts to be linked, or as SPIR-V. The log of a
// failure is a reason too.
Built translate_amdgpu(std::span<const std::string> parts, const Cache& cache);
Built translate_amdgpu_spirv(std::span<const std::byte> bytes, const Cache& cache);
// Gives such a part. The arguments are those of clang's driver.
ClangOutput compile_hip(const ClangSource& source);
// The result imports what no input exports.
Built link(std::span<const Module* const> inputs, const Cache& cache);

}  // namespace gpumock::engine
