#include "engine/llvm/conversions.hpp"

#include <cmath>

namespace gpumock::engine::ir {
namespace {

APInt least_of(Type* type, bool is_signed) {
  const unsigned bits = type->getScalarSizeInBits();
  return is_signed ? APInt::getSignedMinValue(bits) : APInt::getMinValue(bits);
}

APInt greatest_of(Type* type, bool is_signed) { return ~least_of(type, is_signed); }

// The power of two just past the greatest.
double end_of(Type* type, bool is_signed) {
  return std::ldexp(1, static_cast<int>(type->getScalarSizeInBits()) - (is_signed ? 1 : 0));
}

// From the nearest value, and how that compares with the exact one.
Value* round_directed(Builder& b, Value* nearest, Value* is_above, Value* is_below,
                      Rounding rounding) {
  Value* bits = b.CreateBitCast(nearest, integer_like(nearest->getType()));
  Value* is_negative = b.CreateIsNeg(bits);
  Value* is_wrong = rounding == Rounding::upward ? is_below
                    : rounding == Rounding::downward
                        ? is_above
                        : b.CreateSelect(is_negative, is_below, is_above);
  Value* is_too_far_out = b.CreateSelect(is_negative, is_below, is_above);
  Value* step = b.CreateSelect(is_too_far_out, Constant::getAllOnesValue(bits->getType()),
                               ConstantInt::get(bits->getType(), 1));
  return b.CreateBitCast(b.CreateSelect(is_wrong, b.CreateAdd(bits, step), bits),
                         nearest->getType());
}

bool is_directed(Rounding rounding) {
  return rounding != Rounding::unstated && rounding != Rounding::nearest_even;
}

}  // namespace

Rounding rounding_in(StringRef name) {
  return StringSwitch<Rounding>(name.take_back(4))
      .Case("_rte", Rounding::nearest_even)
      .Case("_rtz", Rounding::toward_zero)
      .Case("_rtp", Rounding::upward)
      .Case("_rtn", Rounding::downward)
      .Default(Rounding::unstated);
}

// With selects, which are vectorised where LLVM's own saturating conversion is not.
Value* real_to_integer(Builder& b, Value* real, Type* type, bool is_signed, Rounding rounding) {
  if (real->getType()->getScalarType()->isHalfTy())
    real = b.CreateFPExt(real, with_element(type, b.getFloatTy()));
  if (rounding != Rounding::unstated && rounding != Rounding::toward_zero)
    real = b.CreateUnaryIntrinsic(rounding == Rounding::upward     ? Intrinsic::ceil
                                  : rounding == Rounding::downward ? Intrinsic::floor
                                                                   : Intrinsic::nearbyint,
                                  real);
  const double end = end_of(type, is_signed);
  Value* is_too_high = b.CreateFCmpOGE(real, ConstantFP::get(real->getType(), end));
  Value* is_too_low = b.CreateFCmpOLE(real, ConstantFP::get(real->getType(), is_signed ? -end : 0));
  Value* result = is_signed ? b.CreateFPToSI(real, type) : b.CreateFPToUI(real, type);
  result = b.CreateSelect(b.CreateFCmpUNO(real, real), Constant::getNullValue(type), result);
  result = b.CreateSelect(is_too_low, ConstantInt::get(type, least_of(type, is_signed)), result);
  return b.CreateSelect(is_too_high, ConstantInt::get(type, greatest_of(type, is_signed)), result);
}

Value* integer_to_real(Builder& b, Value* integer, bool is_signed, Type* type, Rounding rounding) {
  Value* nearest = is_signed ? b.CreateSIToFP(integer, type) : b.CreateUIToFP(integer, type);
  if (!is_directed(rounding)) return nearest;
  Value* wide = b.CreateFPExt(nearest, with_element(type, b.getDoubleTy()));
  Value* back = real_to_integer(b, wide, integer->getType(), is_signed);
  const double end = end_of(integer->getType(), is_signed);
  Value* is_past_end = b.CreateFCmpOGE(wide, ConstantFP::get(wide->getType(), end));
  Value* is_past_start = b.CreateFCmpOLT(wide, ConstantFP::get(wide->getType(), -end));
  Value* is_above = b.CreateOr(
      is_past_end, b.CreateICmp(is_signed ? CmpInst::ICMP_SGT : CmpInst::ICMP_UGT, back, integer));
  Value* is_below =
      b.CreateOr(is_past_start,
                 b.CreateICmp(is_signed ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT, back, integer));
  return round_directed(b, nearest, is_above, is_below, rounding);
}

Value* real_to_real(Builder& b, Value* real, Type* type, Rounding rounding) {
  Value* nearest = b.CreateFPCast(real, type);
  if (!is_directed(rounding) ||
      type->getScalarSizeInBits() >= real->getType()->getScalarSizeInBits())
    return nearest;
  Value* back = b.CreateFPExt(nearest, real->getType());
  Value* is_above = b.CreateFCmpOGT(back, real);
  return round_directed(b, nearest, is_above, b.CreateFCmpOLT(back, real), rounding);
}

Value* saturate_integer(Builder& b, Value* integer, bool was_signed, Type* type, bool is_signed) {
  Type* from = integer->getType();
  const unsigned bits = from->getScalarSizeInBits();
  if (end_of(type, is_signed) < end_of(from, was_signed))
    integer = b.CreateBinaryIntrinsic(
        was_signed ? Intrinsic::smin : Intrinsic::umin, integer,
        ConstantInt::get(from, greatest_of(type, is_signed).zextOrTrunc(bits)));
  if (was_signed && (!is_signed || type->getScalarSizeInBits() < bits))
    integer = b.CreateBinaryIntrinsic(
        Intrinsic::smax, integer,
        ConstantInt::get(from, least_of(type, is_signed).sextOrTrunc(bits)));
  return b.CreateIntCast(integer, type, was_signed);
}

Value* extreme_of(Builder& b, Value* x, Value* y, bool is_greatest) {
  Value* is_beaten = b.CreateFCmp(is_greatest ? CmpInst::FCMP_OLT : CmpInst::FCMP_OGT, x, y);
  return b.CreateSelect(b.CreateOr(is_beaten, b.CreateFCmpUNO(x, x)), y, x);
}

Value* multiply_add(Builder& b, Value* x, Value* y, Value* z) {
  Type* type = x->getType();
  // LLVM would compute with floats, and round twice.
  Type* wide = type->getScalarType()->isHalfTy() ? with_element(type, b.getDoubleTy()) : type;
  return b.CreateFPTrunc(
      b.CreateIntrinsic(Intrinsic::fma, wide,
                        {b.CreateFPExt(x, wide), b.CreateFPExt(y, wide), b.CreateFPExt(z, wide)}),
      type);
}

}  // namespace gpumock::engine::ir
