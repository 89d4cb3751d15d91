// Conversions between the types of numbers.
#include "engine/llvm/ptx/real_formats.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

class Conversion {
 public:
  explicit Conversion(Step& step)
      : step_(step),
        b_(step.b),
        to_(step.take_type()),
        from_(step.take_type()),
        saturates_(step.take(".sat")),
        flushes_(step.take(".ftz")) {
    step.require(to_.bits() > 1 && from_.bits() > 1 && to_.bits() <= 64 && from_.bits() <= 64);
  }

  void translate() {
    if (to_.is(".tf32") && step_.take(".rna")) return step_.give(to_tf32_with_ties_away());
    if (to_.is_real()) return step_.give(to_reals());
    Type* type = to_.in(b_.getContext());
    Value* value = step_.read(1, from_);
    if (from_.is_real()) {
      value = to_integer(unpack(value)[0], type);
    } else {
      value = saturates_ ? saturate_integer(b_, value, from_.is_signed(), type, to_.is_signed())
                         : b_.CreateIntCast(value, type, from_.is_signed());
    }
    step_.give(value, to_.is_signed());
  }

 private:
  // Only floats are flushed, and not on their way to halves.
  SmallVector<Value*, 2> unpack(Value* value) {
    return unpack_reals(b_, value, from_, flushes_ && from_.is(".f32") && !to_.is(".f16"));
  }

  // If a modifier asks for that.
  Value* to_whole_number(Value* real) {
    const StringRef how = step_.take_one_of(".rni .rzi .rmi .rpi");
    if (how.empty()) return real;
    return b_.CreateUnaryIntrinsic(how == ".rni"   ? Intrinsic::nearbyint
                                   : how == ".rzi" ? Intrinsic::trunc
                                   : how == ".rmi" ? Intrinsic::floor
                                                   : Intrinsic::ceil,
                                   real);
  }

  // A later pass makes LLVM's conversion saturate, and give 0 for a NaN.
  Value* to_integer(Value* real, Type* type) {
    if (!step_.take(".rzi")) real = to_whole_number(real);
    Value* result = b_.Insert(
        CastInst::Create(to_.is_signed() ? Instruction::FPToSI : Instruction::FPToUI, real, type));
    if (!from_.is(".f64") && to_.bits() < 64) return result;
    return b_.CreateSelect(is_nan(b_, real), b_.getInt(APInt::getSignMask(to_.bits())), result);
  }

  // As a double, it rounds to a narrow type as the integer does.
  Value* from_integer(Value* integer, Rounding rounding) {
    if (to_.is_native_real())
      return integer_to_real(b_, integer, from_.is_signed(), to_.in(b_.getContext()), rounding);
    if (from_.bits() < 64)
      return integer_to_real(b_, integer, from_.is_signed(), b_.getDoubleTy(), Rounding::unstated);
    Value* low = b_.CreateUIToFP(part_of(b_, integer, 32, 0), b_.getDoubleTy());
    Value* high = integer_to_real(b_, part_of(b_, integer, 32, 1), from_.is_signed(),
                                  b_.getDoubleTy(), Rounding::unstated);
    return sticky_sum(b_, b_.CreateFMul(high, ConstantFP::get(b_.getDoubleTy(), 0x1p32)), low,
                      Rounding::unstated);
  }

  // A GPU does it with integers, and so cuts the bits of a NaN.
  Value* to_tf32_with_ties_away() {
    constexpr std::uint32_t last_place = 0x2000;
    const auto is_finite = [&](Value* bits) {
      return b_.CreateICmpULT(b_.CreateAnd(bits, INT32_MAX), b_.getInt32(FloatToBits(INFINITY)));
    };
    const auto if_finite = [&](Value* bits, std::uint32_t then, std::uint32_t otherwise) {
      return b_.CreateAdd(
          bits, b_.CreateSelect(is_finite(bits), b_.getInt32(then), b_.getInt32(otherwise)));
    };
    Value* bits = b_.CreateAnd(if_finite(step_.read_word(1), last_place / 2, 0), -last_place);
    return step_.take(".satfinite") ? if_finite(bits, 0, -last_place) : bits;
  }

  Value* to_reals() {
    const Narrowing how{step_.take_rounding(), step_.take(".satfinite")};
    const bool is_rectified = step_.take(".relu");
    Value* first = step_.read(1, from_);
    SmallVector<Value*, 2> reals =
        from_.is_real() ? unpack(first) : SmallVector<Value*, 2>{from_integer(first, how.rounding)};
    // The first of two operands goes into the upper half.
    if (reals.size() < to_.count && from_.is_real())
      reals.insert(reals.begin(), unpack(step_.read(2, from_))[0]);
    step_.require(reals.size() == to_.count);
    const Value* as_read = reals[0];
    for (Value*& real : reals) {
      Value* const given = real = to_whole_number(real);
      const bool is_exact =
          &from_ == &to_ ||
          (to_.is_native_real() && real->getType()->getPrimitiveSizeInBits() <= to_.bits());
      real = is_exact ? b_.CreateFPExt(real, to_.is(".f64") ? b_.getDoubleTy() : b_.getFloatTy())
                      : round_to(b_, real, to_, how);
      if (flushes_ && to_.is(".f32"))
        real = flush_if_tiny(b_, real, round_to(b_, b_.CreateFAdd(given, given), to_, how), to_);
      real = saturates_ ? saturate_real(b_, real) : is_rectified ? rectify(b_, real) : real;
    }
    // The unit for doubles passes a NaN on, and so does what is a mere move.
    const bool is_move = to_.is(".f32") && reals[0] == as_read;
    return pack_reals(step_, reals, to_,
                      from_.is(".f64") || (is_move && !flushes_ && !from_.is(".f16")));
  }

  Step& step_;
  Builder& b_;
  const DataType& to_;
  const DataType& from_;
  bool saturates_;
  bool flushes_;
};

void convert_and_pack(Step& step) {
  Builder& b = step.b;
  step.require(step.take(".sat") && step.take(".s32"));
  const unsigned chosen = step.choose(".u2 .s2 .u4 .s4 .u8 .s8 .u16 .s16");
  const unsigned bits = 2U << chosen / 2;
  const std::int64_t least = chosen % 2 == 0 ? 0 : -(std::int64_t{1} << (bits - 1));
  Value* result = step.take(".b32") ? step.read_word(3) : b.getInt32(0);
  for (const unsigned index : {1, 2}) {
    Value* field = b.CreateAnd(clamp(b, step.read_word(index), least, least + (1 << bits) - 1),
                               (1 << bits) - 1);
    result = b.CreateOr(b.CreateShl(result, bits), field);
  }
  step.give(result);
}

}  // namespace

void add_conversions(Translations& all) {
  all["cvt"] = [](Step& step) {
    step.take(".pack") ? convert_and_pack(step) : Conversion(step).translate();
  };
}

}  // namespace gpumock::engine::ir::ptx
