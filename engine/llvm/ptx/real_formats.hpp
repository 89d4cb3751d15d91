// The elements of a register of reals. Each is computed with as a float or a double.
#pragma once

#include "engine/llvm/ptx/step.hpp"

namespace gpumock::engine::ir::ptx {

// With `flushes`, a subnormal one becomes a zero of its sign.
SmallVector<Value*, 2> unpack_reals(Builder& b, Value* whole, const DataType& type, bool flushes);
// Each must be a value that the type has, or a NaN, which becomes the GPU's unless it is kept.
Value* pack_reals(Step& step, ArrayRef<Value*> elements, const DataType& type,
                  bool keeps_nans = false);

Value* flush_subnormal(Builder& b, Value* real, const DataType& type);
// By another value that is twice as large.
Value* flush_if_tiny(Builder& b, Value* real, Value* doubled, const DataType& type);
Value* is_nan(Builder& b, Value* real);
Value* magnitude_of(Builder& b, Value* real);
// A negative zero is less than a positive one, and a NaN loses to a number.
Value* extreme_real_of(Builder& b, Value* x, Value* y, bool is_greatest);
// To between 0 and 1. A NaN gives 0.
Value* saturate_real(Builder& b, Value* real);
// What is negative becomes 0.
Value* rectify(Builder& b, Value* real);

struct Narrowing {
  Rounding rounding = Rounding::nearest_even;
  bool stays_finite = false;
};
// The value of the type that a float or a double rounds to, as a float.
Value* round_to(Builder& b, Value* real, const DataType& type, Narrowing how);
// The sum of two doubles, with its last bit set if it is inexact. It rounds to any narrower type
// as the exact sum does.
Value* sticky_sum(Builder& b, Value* x, Value* y, Rounding rounding);

}  // namespace gpumock::engine::ir::ptx
