#include "engine/llvm/ptx/real_formats.hpp"

#include <cmath>

#include "engine/llvm/ptx/module_passes.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

constexpr int half_bias = 15;
constexpr double e4m3_to_half = 0x1p-8;

Constant* real_like(Value* like, double value) { return ConstantFP::get(like->getType(), value); }

int least_exponent_in(const DataType& type) {
  const unsigned exponent_bits = type.is(".tf32") ? 8 : type.element_bits - 1 - type.fraction_bits;
  return 2 - (1 << (exponent_bits - 1));
}

// It has no infinities, and uses their exponent for numbers.
bool is_e4m3(const DataType& type) { return type.fraction_bits == 3; }
bool has_float_exponent(const DataType& type) { return least_exponent_in(type) < -half_bias; }

double greatest_in(const DataType& type) {
  return is_e4m3(type) ? 448
                       : std::ldexp(2 - std::ldexp(1, -static_cast<int>(type.fraction_bits)),
                                    1 - least_exponent_in(type));
}

// By a product, which keeps the sign and does not look at the bits of a NaN.
Value* flush_below(Builder& b, Value* real, Value* measure, double bound) {
  Value* is_tiny = b.CreateFCmpOLT(magnitude_of(b, measure), real_like(measure, bound));
  return b.CreateFMul(real, b.CreateSelect(is_tiny, real_like(real, 0), real_like(real, 1)));
}

Value* decode_real(Builder& b, Value* bits, const DataType& type) {
  if (type.is_native_real()) return bits;
  const auto at_top_of = [&](Value* value, unsigned width) {
    return b.CreateShl(b.CreateZExt(value, b.getIntNTy(width)), width - type.element_bits);
  };
  if (has_float_exponent(type)) return b.CreateBitCast(at_top_of(bits, 32), b.getFloatTy());
  Value* half = at_top_of(bits, 16);
  if (is_e4m3(type)) half = b.CreateAnd(b.CreateAShr(half, 1), 0xbfff);
  Value* real = b.CreateFPExt(b.CreateBitCast(half, b.getHalfTy()), b.getFloatTy());
  if (!is_e4m3(type)) return real;
  real = b.CreateFMul(real, real_like(real, 1 / e4m3_to_half));
  return b.CreateSelect(b.CreateICmpEQ(b.CreateAnd(bits, 0x7f), b.getInt8(0x7f)),
                        ConstantFP::getNaN(b.getFloatTy()), real);
}

Value* encode_real(Step& step, Value* real, const DataType& type, bool keeps_nans) {
  Builder& b = step.b;
  if (type.is(".f64") || (type.is(".f32") && keeps_nans)) return real;
  if (type.is(".f32")) return step.call(result_marker, b.getFloatTy(), real);
  Value* bits = real;
  if (is_e4m3(type)) bits = b.CreateFMul(real, real_like(real, e4m3_to_half));
  bits = as_integer(b, has_float_exponent(type) ? bits : b.CreateFPTrunc(bits, b.getHalfTy()));
  if (is_e4m3(type)) {
    Value* sign = b.CreateAnd(bits, 0x8000);
    bits = b.CreateOr(sign, b.CreateShl(bits, 1));
  }
  bits = part_of(b, bits, type.element_bits,
                 bits->getType()->getIntegerBitWidth() / type.element_bits - 1);
  if (keeps_nans) return bits;
  const APInt nan =
      APInt::getSignedMaxValue(type.element_bits) & (type.is(".tf32") ? 0xffff'e000 : UINT64_MAX);
  return b.CreateSelect(is_nan(b, real), b.getInt(nan), bits);
}

}  // namespace

Value* is_nan(Builder& b, Value* real) { return b.CreateFCmpUNO(real, real); }
Value* magnitude_of(Builder& b, Value* real) {
  return b.CreateUnaryIntrinsic(Intrinsic::fabs, real);
}

Value* flush_subnormal(Builder& b, Value* real, const DataType& type) {
  return flush_below(b, real, real, std::ldexp(1, least_exponent_in(type)));
}

Value* flush_if_tiny(Builder& b, Value* real, Value* doubled, const DataType& type) {
  return flush_below(b, real, doubled, std::ldexp(2, least_exponent_in(type)));
}

Value* extreme_real_of(Builder& b, Value* x, Value* y, bool is_greatest) {
  Value* x_bits = as_integer(b, x);
  Value* of_equals = b.CreateBitCast(
      b.CreateBinOp(is_greatest ? Instruction::And : Instruction::Or, x_bits, as_integer(b, y)),
      x->getType());
  Value* otherwise = extreme_of(b, x, y, is_greatest);
  return b.CreateSelect(b.CreateFCmpOEQ(x, y), of_equals, otherwise);
}

Value* rectify(Builder& b, Value* real) {
  return b.CreateSelect(b.CreateFCmpOLE(real, real_like(real, 0)), real_like(real, 0), real);
}

Value* saturate_real(Builder& b, Value* real) {
  real = b.CreateSelect(b.CreateFCmpOGT(real, real_like(real, 0)), real, real_like(real, 0));
  return b.CreateSelect(b.CreateFCmpOLT(real, real_like(real, 1)), real, real_like(real, 1));
}

SmallVector<Value*, 2> unpack_reals(Builder& b, Value* whole, const DataType& type, bool flushes) {
  SmallVector<Value*, 2> elements;
  for (unsigned index = 0; index < type.count; ++index) {
    Value* real = decode_real(b, part_of(b, whole, type.element_bits, index), type);
    elements.push_back(flushes ? flush_subnormal(b, real, type) : real);
  }
  return elements;
}

Value* pack_reals(Step& step, ArrayRef<Value*> elements, const DataType& type, bool keeps_nans) {
  SmallVector<Value*, 2> parts;
  for (Value* element : elements) parts.push_back(encode_real(step, element, type, keeps_nans));
  return pack(step.b, parts);
}

Value* round_to(Builder& b, Value* real, const DataType& type, Narrowing how) {
  const bool is_plain = how.rounding <= Rounding::nearest_even && !how.stays_finite;
  if (is_plain && type.is(".f32")) return b.CreateFPCast(real, b.getFloatTy());
  if (is_plain && real->getType()->isFloatTy() && type.element_bits == 16 &&
      !has_float_exponent(type))
    return b.CreateFPExt(b.CreateFPTrunc(real, b.getHalfTy()), b.getFloatTy());
  // It is rounded to a whole number of the type's last place.
  real = b.CreateFPExt(real, b.getDoubleTy());
  Value* power = b.CreateBinaryIntrinsic(
      Intrinsic::umax, b.CreateAnd(as_integer(b, real), DoubleToBits(INFINITY)),
      b.getInt64(DoubleToBits(std::ldexp(1, least_exponent_in(type)))));
  Value* last_place = b.CreateBitCast(
      b.CreateSub(power, b.getInt64(std::uint64_t{type.fraction_bits} << 52)), b.getDoubleTy());
  constexpr Intrinsic::ID to_whole[] = {Intrinsic::nearbyint, Intrinsic::nearbyint,
                                        Intrinsic::trunc, Intrinsic::ceil, Intrinsic::floor};
  Value* rounded = b.CreateFMul(b.CreateUnaryIntrinsic(to_whole[static_cast<int>(how.rounding)],
                                                       b.CreateFDiv(real, last_place)),
                                last_place);

  Value* overflows = how.rounding == Rounding::upward ? b.CreateFCmpOGT(real, real_like(real, 0))
                     : how.rounding == Rounding::downward
                         ? b.CreateFCmpOLT(real, real_like(real, 0))
                         : b.getInt1(how.rounding != Rounding::toward_zero);
  overflows =
      b.CreateOr(b.CreateFCmpOEQ(magnitude_of(b, real), real_like(real, INFINITY)), overflows);
  Value* greatest = real_like(real, greatest_in(type));
  Value* limit = b.CreateBinaryIntrinsic(
      Intrinsic::copysign,
      how.stays_finite ? greatest : b.CreateSelect(overflows, real_like(real, INFINITY), greatest),
      real);
  return b.CreateFPTrunc(
      b.CreateSelect(b.CreateFCmpOGT(magnitude_of(b, rounded), greatest), limit, rounded),
      b.getFloatTy());
}

Value* sticky_sum(Builder& b, Value* x, Value* y, Rounding rounding) {
  // Only downwards is the sum of opposites a negative zero.
  if (rounding == Rounding::downward) {
    x = b.CreateFNeg(x);
    return b.CreateFNeg(sticky_sum(b, x, b.CreateFNeg(y), Rounding::upward));
  }
  Value* sum = b.CreateFAdd(x, y);
  Value* taken_of_y = b.CreateFSub(sum, x);
  Value* lost_of_x = b.CreateFSub(x, b.CreateFSub(sum, taken_of_y));
  Value* lost = b.CreateFAdd(lost_of_x, b.CreateFSub(y, taken_of_y));
  Value* bits = as_integer(b, sum);
  Value* if_too_far_out = b.CreateAShr(b.CreateXor(bits, as_integer(b, lost)), 63);
  Value* odd = b.CreateOr(b.CreateAdd(bits, if_too_far_out), 1);
  odd = b.CreateBitCast(odd, b.getDoubleTy());
  return b.CreateSelect(b.CreateFCmpONE(lost, real_like(lost, 0)), odd, sum);
}

}  // namespace gpumock::engine::ir::ptx
