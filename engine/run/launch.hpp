// One launch, from its first work-item to its footprint and findings.
#pragma once

#include "engine/run/kernel.hpp"

namespace gpumock::engine {

core::RunResult run_launch(const Kernel& kernel, const Variant& cheap, const core::Launch& launch,
                           const CudaGrid* grid);

}  // namespace gpumock::engine
