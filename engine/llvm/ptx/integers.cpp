// Integer arithmetic.
#include "engine/llvm/ptx/step.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

Value* widened(Builder& b, Value* value, const DataType& type) {
  return b.CreateIntCast(value, b.getIntNTy(2 * value->getType()->getIntegerBitWidth()),
                         type.is_signed());
}

// For those that also take two halves in a register.
void for_each_element(Step& step, const DataType& type,
                      function_ref<Value*(Value*, Value*)> compute) {
  step.require(type.is_integer());
  Value* x = step.read(1, type);
  Value* y = step.read(2, type);
  SmallVector<Value*> results;
  for (unsigned index = 0; index < type.count; ++index) {
    Value* first = part_of(step.b, x, type.element_bits, index);
    results.push_back(compute(first, part_of(step.b, y, type.element_bits, index)));
  }
  step.give(pack(step.b, results));
}

// With the carry, as the instruction's name and modifiers ask.
Value* add_or_subtract(Step& step, Value* x, Value* y, bool is_subtraction) {
  Builder& b = step.b;
  const auto opcode = is_subtraction ? Instruction::Sub : Instruction::Add;
  const bool takes_carry = step.name.endswith("c");
  const bool gives_carry = step.take(".cc");
  if (!takes_carry && !gives_carry) return b.CreateBinOp(opcode, x, y);
  // A GPU subtracts by adding the complement, so that its flag is set where there is no borrow.
  Type* type = x->getType();
  Type* wide = b.getIntNTy(2 * type->getIntegerBitWidth());
  Value* carry = takes_carry
                     ? static_cast<Value*>(b.CreateLoad(b.getInt1Ty(), step.names.carry_flag()))
                     : b.getInt1(is_subtraction);
  Value* sum = b.CreateAdd(b.CreateZExt(x, wide), b.CreateZExt(carry, wide));
  sum = b.CreateAdd(sum, b.CreateZExt(is_subtraction ? b.CreateNot(y) : y, wide));
  if (gives_carry)
    b.CreateStore(b.CreateTrunc(b.CreateLShr(sum, type->getIntegerBitWidth()), b.getInt1Ty()),
                  step.names.carry_flag());
  return b.CreateTrunc(sum, type);
}

void add_integers(Step& step) {
  const bool is_subtraction = step.name.startswith("sub");
  const bool saturates = step.take(".sat");
  for_each_element(step, step.take_type(), [&](Value* x, Value* y) {
    return saturates ? step.b.CreateBinaryIntrinsic(
                           is_subtraction ? Intrinsic::ssub_sat : Intrinsic::sadd_sat, x, y)
                     : add_or_subtract(step, x, y, is_subtraction);
  });
}

Value* multiply_integers(Step& step) {
  Builder& b = step.b;
  const DataType& type = step.take_integer_type();
  Value* x = step.read(1, type);
  Value* y = step.read(2, type);
  const bool has_24_bits = step.name.endswith("24");
  if (has_24_bits) {
    step.require(type.bits() == 32);
    for (Value** factor : {&x, &y})
      *factor = b.CreateIntCast(b.CreateTrunc(*factor, b.getIntNTy(24)), b.getInt32Ty(),
                                type.is_signed());
  }
  if (step.take(".lo")) return b.CreateMul(x, y);
  x = widened(b, x, type);
  Value* product = b.CreateMul(x, widened(b, y, type));
  if (step.take(".wide")) return product;
  step.require(step.take(".hi"));
  return b.CreateTrunc(b.CreateLShr(product, has_24_bits ? 16 : type.bits()), y->getType());
}

void multiply_and_add(Step& step) {
  Value* product = multiply_integers(step);
  Value* addend = step.read(3, product->getType());
  step.give(step.take(".sat") ? step.b.CreateBinaryIntrinsic(Intrinsic::sadd_sat, product, addend)
                              : add_or_subtract(step, product, addend, false));
}

// By zero, a GPU gives all ones.
void divide_integers(Step& step) {
  Builder& b = step.b;
  const DataType& type = step.take_integer_type();
  const auto opcode = step.name == "div"
                          ? (type.is_signed() ? Instruction::SDiv : Instruction::UDiv)
                          : (type.is_signed() ? Instruction::SRem : Instruction::URem);
  Value* x = step.read(1, type);
  Value* y = step.read(2, type);
  Value* is_by_zero = b.CreateIsNull(y);
  Value* result = b.Insert(BinaryOperator::Create(opcode, x, y));
  step.give(b.CreateSelect(is_by_zero, Constant::getAllOnesValue(x->getType()), result));
}

void extreme_integer(Step& step) {
  const DataType& type = step.take_type();
  const bool is_rectified = step.take(".relu");
  const Intrinsic::ID which = step.name == "min"
                                  ? (type.is_signed() ? Intrinsic::smin : Intrinsic::umin)
                                  : (type.is_signed() ? Intrinsic::smax : Intrinsic::umax);
  for_each_element(step, type, [&](Value* x, Value* y) {
    Value* result = step.b.CreateBinaryIntrinsic(which, x, y);
    return is_rectified ? step.b.CreateBinaryIntrinsic(Intrinsic::smax, result,
                                                       ConstantInt::get(x->getType(), 0))
                        : result;
  });
}

void add_absolute_difference(Step& step) {
  Builder& b = step.b;
  const DataType& type = step.take_integer_type();
  Value* x = step.read(1, type);
  Value* y = step.read(2, type);
  Value* difference = b.CreateSub(x, y);
  Value* is_less = type.is_signed() ? b.CreateICmpSLT(x, y) : b.CreateICmpULT(x, y);
  difference = b.CreateSelect(is_less, b.CreateNeg(difference), difference);
  step.give(b.CreateAdd(difference, step.read(3, type)));
}

void dot_product(Step& step) {
  Builder& b = step.b;
  const unsigned count = step.name == "dp4a" ? 4 : 2;
  const unsigned first_byte = count == 2 ? 2 * step.choose(".lo .hi") : 0;
  const bool is_x_signed = step.take_integer_type().is_signed();
  const bool is_y_signed = step.take_integer_type().is_signed();
  Value* x = step.read_word(1);
  Value* y = step.read_word(2);
  Value* sum = step.read_word(3);
  for (unsigned index = 0; index < count; ++index) {
    Value* factor = b.CreateIntCast(part_of(b, x, 32 / count, index), b.getInt32Ty(), is_x_signed);
    sum = b.CreateAdd(sum, b.CreateMul(factor, b.CreateIntCast(part_of(b, y, 8, first_byte + index),
                                                               b.getInt32Ty(), is_y_signed)));
  }
  step.give(sum);
}

}  // namespace

void add_integer_instructions(Translations& all) {
  all["add"] = all["addc"] = all["sub"] = all["subc"] = add_integers;
  all["mul"] = all["mul24"] = [](Step& step) { step.give(multiply_integers(step)); };
  all["mad"] = all["madc"] = all["mad24"] = multiply_and_add;
  all["div"] = all["rem"] = divide_integers;
  all["min"] = all["max"] = extreme_integer;
  all["sad"] = add_absolute_difference;
  all["dp4a"] = all["dp2a"] = dot_product;
  all["neg"] = [](Step& step) {
    step.give(step.b.CreateNeg(step.read(1, step.take_integer_type())));
  };
  all["abs"] = [](Step& step) {
    step.give(step.b.CreateBinaryIntrinsic(Intrinsic::abs, step.read(1, step.take_integer_type()),
                                           step.b.getFalse()));
  };
}

}  // namespace gpumock::engine::ir::ptx
