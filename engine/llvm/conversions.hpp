// Between the types of numbers, for scalars and vectors alike.
#pragma once

#include "engine/llvm/kernel_function.hpp"

namespace gpumock::engine::ir {

using abi::Rounding;

// By the suffix of a function's name: "_rte".
Rounding rounding_in(StringRef name);

// The type with its elements replaced.
inline Type* with_element(Type* type, Type* element) { return type->getWithNewType(element); }
inline Type* integer_like(Type* type) {
  return with_element(type, IntegerType::get(type->getContext(), type->getScalarSizeInBits()));
}

// It saturates, and gives 0 for a NaN, as GPUs do.
Value* real_to_integer(Builder& b, Value* real, Type* type, bool is_signed,
                       Rounding rounding = Rounding::unstated);
Value* integer_to_real(Builder& b, Value* integer, bool is_signed, Type* type, Rounding rounding);
Value* real_to_real(Builder& b, Value* real, Type* type, Rounding rounding);
Value* saturate_integer(Builder& b, Value* integer, bool was_signed, Type* type, bool is_signed);

// fmin or fmax. With LLVM's own, the sign of a zero would change as it optimises.
Value* extreme_of(Builder& b, Value* x, Value* y, bool is_greatest);
// With one rounding, also for halves.
Value* multiply_add(Builder& b, Value* x, Value* y, Value* z);

}  // namespace gpumock::engine::ir
