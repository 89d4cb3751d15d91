// From source, SPIR-V or PTX to a module. These functions are slow and thread-safe, and must not be
// called under the machine's lock.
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
// The result imports what no input exports.
Built link(std::span<const Module* const> inputs, const Cache& cache);

}  // namespace gpumock::engine
