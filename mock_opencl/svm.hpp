// Coarse-grained shared virtual memory.
#pragma once

#include "core/memory/allocation.hpp"
#include "mock_opencl/context.hpp"

namespace gpumock::opencl {

inline constexpr core::Kind svm_kind{"SVM allocation", "freed"};

Result<> require_svm_support(const Context& context);

// The live allocation of this context that holds all `size` bytes at `pointer`.
Result<core::Allocation&> lookup_svm(const Context& context, const void* pointer, size_t size,
                                     cl_int code, const Role& role);

}  // namespace gpumock::opencl
