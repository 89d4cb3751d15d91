// SVM, USM and the application's own memory.
#pragma once

#include "layer/opencl/call.hpp"

namespace gpumock::layer::opencl {

// One side of a transfer. Empty for a null pointer, which is the driver's to refuse.
Result<std::optional<Place>> place_at(const void* pointer, const core::Shape& shape,
                                      const Role& role);

// For a call that takes only SVM or USM. Null if it is in no allocation. Releases the lock
// meanwhile.
Result<Memory*> allocation_at(const Call& call, const void* pointer, const Role& role);

}  // namespace gpumock::layer::opencl
