// Floating-point arithmetic. What the manual calls approximate is computed as well as the C library
// can.
#include <cmath>

#include "engine/llvm/ptx/real_formats.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

using abi::RoundedOperation;

class RealInstruction {
 public:
  RealInstruction(Step& its_step, unsigned operands)
      : step(its_step),
        b(step.b),
        type(step.take_real_type()),
        rounding(step.take_rounding()),
        flushes(step.take(".ftz")) {
    for (unsigned index = 1; index <= operands; ++index)
      inputs_.push_back(unpack_reals(b, step.read(index, type), type, flushes));
    if (step.name == "mul") step.names.factors[&step.instruction()] = inputs_;
  }

  // Makes a sum's operands those of a multiply-add.
  void fuse(const Fusion& fusion) {
    const SmallVector<Value*, 2> other = inputs_[2 - fusion.operand];
    inputs_ = step.names.factors.lookup(fusion.product);
    inputs_.push_back(other);
    const auto negate = [&](std::size_t input) {
      for (Value*& element : inputs_[input]) element = b.CreateFNeg(element);
    };
    if (fusion.is_negated) negate(0);
    if (step.name == "sub") negate(fusion.operand == 1 ? 2 : 0);
  }

  void give(function_ref<Value*(ArrayRef<Value*>)> compute) {
    const bool saturates = step.take(".sat");
    const bool is_rectified = step.take(".relu");
    SmallVector<Value*, 2> results;
    for (unsigned element = 0; element < type.count; ++element) {
      SmallVector<Value*> operands;
      for (const auto& input : inputs_) operands.push_back(input[element]);
      Value* result = compute(operands);
      if (flushes) result = flush_subnormal(b, result, type);
      results.push_back(saturates      ? saturate_real(b, result)
                        : is_rectified ? rectify(b, result)
                                       : result);
    }
    step.give(pack_reals(step, results, type));
  }

  // What is flushed is any result that would be subnormal if exponents had no bound, even if it
  // rounds to the least normal number. Twice the result tells.
  Value* rounded(RoundedOperation operation, SmallVector<Value*> x) {
    Value* result = rounded_once(operation, x);
    if (!flushes || type.is(".f64") || operation == RoundedOperation::add ||
        operation == RoundedOperation::square_root)
      return result;
    for (std::size_t index = 0; index < x.size(); index += 2)
      x[index] = b.CreateFAdd(x[index], x[index]);
    return flush_if_tiny(b, result, rounded_once(operation, x), type);
  }

  Value* rounded_once(RoundedOperation operation, SmallVector<Value*> x) {
    const bool is_nearest = rounding <= Rounding::nearest_even;
    if (type.is(".f64") && !is_nearest) {
      x.resize(3, x[0]);
      return b.CreateBitCast(step.call("__ptx_round", b.getInt64Ty(),
                                       {b.getInt32(static_cast<int>(operation)),
                                        b.getInt32(static_cast<int>(rounding)), as_integer(b, x[0]),
                                        as_integer(b, x[1]), as_integer(b, x[2])}),
                             b.getDoubleTy());
    }
    if (is_nearest && type.is_native_real()) return plainly(operation, x);
    // A float has enough bits that rounding a sum or a product of halves twice does no harm.
    if (is_nearest && type.fraction_bits == 10 && operation != RoundedOperation::multiply_add)
      return round_to(b, plainly(operation, x), type, {});
    for (Value*& operand : x) operand = b.CreateFPExt(operand, b.getDoubleTy());
    Value* wide = operation == RoundedOperation::add ? sticky_sum(b, x[0], x[1], rounding)
                  : operation == RoundedOperation::multiply_add
                      ? sticky_sum(b, b.CreateFMul(x[0], x[1]), x[2], rounding)
                      : plainly(operation, x);
    return round_to(b, wide, type, {rounding});
  }

  Value* constant(Value* like, double value) const {
    return ConstantFP::get(like->getType(), value);
  }

  Step& step;
  Builder& b;
  const DataType& type;
  Rounding rounding;
  bool flushes;

 private:
  Value* plainly(RoundedOperation operation, ArrayRef<Value*> x) {
    switch (operation) {
      case RoundedOperation::add:
        return b.CreateFAdd(x[0], x[1]);
      case RoundedOperation::multiply:
        return b.CreateFMul(x[0], x[1]);
      case RoundedOperation::multiply_add:
        return multiply_add(b, x[0], x[1], x[2]);
      case RoundedOperation::divide:
        return b.CreateFDiv(x[0], x[1]);
      case RoundedOperation::square_root:
        break;
    }
    return b.CreateUnaryIntrinsic(Intrinsic::sqrt, x[0]);
  }

  SmallVector<SmallVector<Value*, 2>, 2> inputs_;
};

template <RoundedOperation Operation, unsigned Operands>
void compute_rounded(Step& step) {
  RealInstruction instruction(step, Operands);
  if (Operation == RoundedOperation::square_root) step.take(".approx");
  const Fusion fusion = step.names.fusions.lookup(&step.instruction());
  if (fusion.product) instruction.fuse(fusion);
  instruction.give([&](ArrayRef<Value*> given) {
    SmallVector<Value*> x(given.begin(), given.end());
    if (fusion.product) return instruction.rounded(RoundedOperation::multiply_add, x);
    if (step.name == "sub") x[1] = step.b.CreateFNeg(x[1]);
    return instruction.rounded(Operation, x);
  });
}

void divide_reals(Step& step) {
  RealInstruction instruction(step, 2);
  Builder& b = step.b;
  const bool is_by_reciprocal = step.take_one_of(".approx .full") == ".approx";
  instruction.give([&](ArrayRef<Value*> x) {
    Value* divisor = x[1];
    // The reciprocal of a large one is flushed to zero.
    if (is_by_reciprocal) {
      Value* is_large =
          b.CreateFCmpOGT(magnitude_of(b, divisor), instruction.constant(divisor, 0x1p126));
      divisor =
          b.CreateFMul(divisor, b.CreateSelect(is_large, instruction.constant(divisor, INFINITY),
                                               instruction.constant(divisor, 1)));
    }
    return instruction.rounded(RoundedOperation::divide, {x[0], divisor});
  });
}

void reciprocal(Step& step) {
  RealInstruction instruction(step, 1);
  Builder& b = step.b;
  // This form reads and gives only the upper word.
  const bool is_coarse = step.take(".approx") && instruction.flushes && instruction.type.is(".f64");
  const auto coarsely = [&](Value* real) {
    return is_coarse ? b.CreateBitCast(b.CreateAnd(as_integer(b, real), ~std::uint64_t{UINT32_MAX}),
                                       real->getType())
                     : real;
  };
  instruction.give([&](ArrayRef<Value*> x) {
    Value* divisor =
        is_coarse ? flush_subnormal(b, coarsely(step.read(1, instruction.type)), instruction.type)
                  : x[0];
    if (step.name == "rsqrt") divisor = b.CreateUnaryIntrinsic(Intrinsic::sqrt, divisor);
    return coarsely(
        instruction.rounded(RoundedOperation::divide, {instruction.constant(divisor, 1), divisor}));
  });
}

void approximate(Step& step) {
  RealInstruction instruction(step, 1);
  step.require(step.take(".approx") && !instruction.type.is(".f64"));
  const auto which = StringSwitch<Intrinsic::ID>(step.name)
                         .Case("sin", Intrinsic::sin)
                         .Case("cos", Intrinsic::cos)
                         .Case("lg2", Intrinsic::log2)
                         .Default(Intrinsic::exp2);
  instruction.give([&](ArrayRef<Value*> x) {
    return round_to(step.b,
                    step.name == "tanh" ? step.call("tanh", x[0]->getType(), x[0])
                                        : step.b.CreateUnaryIntrinsic(which, x[0]),
                    instruction.type, {});
  });
}

void extreme_real(Step& step) {
  RealInstruction instruction(step, 2);
  Builder& b = step.b;
  const bool is_greatest = step.name == "max";
  const bool keeps_nan = step.take(".NaN");
  const bool is_by_magnitude = step.take(".xorsign") && step.take(".abs");
  instruction.give([&](ArrayRef<Value*> given) {
    Value* x = is_by_magnitude ? magnitude_of(b, given[0]) : given[0];
    Value* y = is_by_magnitude ? magnitude_of(b, given[1]) : given[1];
    Value* result = extreme_real_of(b, x, y, is_greatest);
    if (is_by_magnitude) {
      Value* signs = as_integer(b, given[0]);
      result = b.CreateBinaryIntrinsic(
          Intrinsic::copysign, result,
          b.CreateBitCast(b.CreateXor(signs, as_integer(b, given[1])), x->getType()));
    }
    return keeps_nan ? b.CreateSelect(b.CreateFCmpUNO(x, y), instruction.constant(x, NAN), result)
                     : result;
  });
}

void change_sign(Step& step) {
  RealInstruction instruction(step, 1);
  Builder& b = step.b;
  instruction.give([&](ArrayRef<Value*> x) {
    Value* result = step.name == "neg" ? b.CreateFNeg(x[0]) : magnitude_of(b, x[0]);
    if (!instruction.type.is(".f64")) return result;
    // A double's NaN only becomes a quiet one.
    Value* quiet =
        b.CreateBitCast(b.CreateOr(as_integer(b, x[0]), std::uint64_t{1} << 51), b.getDoubleTy());
    return b.CreateSelect(is_nan(b, x[0]), quiet, result);
  });
}

void test_real(Step& step) {
  Builder& b = step.b;
  const DataType& type = step.take_real_type();
  step.require(type.is_native_real());
  Value* size = magnitude_of(b, step.read(1, type));
  Value* infinity = ConstantFP::getInfinity(size->getType());
  const unsigned test = step.choose(".finite .infinite .number .notanumber .normal .subnormal");
  constexpr CmpInst::Predicate with_infinity[] = {CmpInst::FCMP_OLT, CmpInst::FCMP_OEQ,
                                                  CmpInst::FCMP_ORD, CmpInst::FCMP_UNO};
  if (test < std::size(with_infinity))
    return step.give(b.CreateFCmp(with_infinity[test], size, infinity));
  Value* is_subnormal = b.CreateFCmpONE(flush_subnormal(b, size, type), size);
  // Zero counts as normal.
  step.give(test == 5 ? is_subnormal : b.CreateXor(b.CreateFCmpOLT(size, infinity), is_subnormal));
}

}  // namespace

void add_real_instructions(Translations& all) {
  all["add"] = all["sub"] = compute_rounded<RoundedOperation::add, 2>;
  all["mul"] = compute_rounded<RoundedOperation::multiply, 2>;
  all["fma"] = all["mad"] = compute_rounded<RoundedOperation::multiply_add, 3>;
  all["sqrt"] = compute_rounded<RoundedOperation::square_root, 1>;
  all["div"] = divide_reals;
  all["rcp"] = all["rsqrt"] = reciprocal;
  all["sin"] = all["cos"] = all["lg2"] = all["ex2"] = all["tanh"] = approximate;
  all["min"] = all["max"] = extreme_real;
  all["neg"] = all["abs"] = change_sign;
  all["testp"] = test_real;
  all["copysign"] = [](Step& step) {
    const DataType& type = step.take_real_type();
    step.require(type.is_native_real());
    Value* sign = step.read(1, type);
    step.give(step.b.CreateBinaryIntrinsic(Intrinsic::copysign, step.read(2, type), sign));
  };
}

}  // namespace gpumock::engine::ir::ptx
