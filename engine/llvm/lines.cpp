#include "engine/llvm/lines.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

// With a smaller divisor, runs are too short to pay for their checks.
constexpr std::uint64_t least_constant_divisor = 16;

Constant* lowest(Type* type, bool is_signed) {
  return ConstantInt::get(type, is_signed ? APInt::getSignedMinValue(type->getIntegerBitWidth())
                                          : APInt::getMinValue(type->getIntegerBitWidth()));
}

Constant* highest(Type* type, bool is_signed) {
  return ConstantExpr::getNot(lowest(type, is_signed));
}

Constant* one(const Value* like) { return ConstantInt::get(like->getType(), 1); }

}  // namespace

Value* Lines::least(Value* limit, Value* other) {
  if (!limit || !other || limit == other) return limit ? limit : other;
  return b_.CreateBinaryIntrinsic(Intrinsic::umin, limit, other);
}

Value* Lines::step_or_zero(const Line& line) {
  return line.step
             ? line.step
             : Constant::getNullValue(line.start->getType()->isPointerTy() ? b_.getInt64Ty()
                                                                           : line.start->getType());
}

Value* Lines::limit_within(const Line& line, Value* low, Value* high) {
  if (!line.step) return line.limit;
  Value* falls = b_.CreateIsNeg(line.step);
  Value* below = b_.CreateSub(line.start, low);
  Value* room = b_.CreateSelect(falls, below, b_.CreateSub(high, line.start));
  Value* stays = b_.CreateIsNull(line.step);
  Value* pace = b_.CreateSelect(stays, one(line.step),
                                b_.CreateSelect(falls, b_.CreateNeg(line.step), line.step));
  Value* longest = b_.getInt64(longest_unguarded_loop - 1);
  Value* steps = least(b_.CreateZExtOrTrunc(b_.CreateUDiv(room, pace), b_.getInt64Ty()), longest);
  return least(b_.CreateAdd(b_.CreateSelect(stays, longest, steps), b_.getInt64(1)), line.limit);
}

Line Lines::without_wrapping(const Line& x, bool is_signed) {
  Type* type = x.start->getType();
  return {x.start, x.step, limit_within(x, lowest(type, is_signed), highest(type, is_signed))};
}

Line Lines::of_extension(const Line& x, Type* type, bool is_signed) {
  if (type == x.start->getType()) return x;
  return {b_.CreateIntCast(x.start, type, is_signed),
          x.step ? b_.CreateSExt(x.step, type) : nullptr, without_wrapping(x, is_signed).limit};
}

Line Lines::of_sum(const Line& x, const Line& y, bool subtracts) {
  const auto opcode = subtracts ? Instruction::Sub : Instruction::Add;
  return {b_.CreateBinOp(opcode, x.start, y.start),
          y.step ? b_.CreateBinOp(opcode, step_or_zero(x), y.step) : x.step,
          least(x.limit, y.limit)};
}

Line Lines::of_product(const Line& x, const Line& factor) {
  return {b_.CreateMul(x.start, factor.start),
          x.step ? b_.CreateMul(x.step, factor.start) : nullptr, least(x.limit, factor.limit)};
}

// It keeps to its line while only bits below all of those change.
Line Lines::with_bits(const Line& x, const Line& bits) {
  Value* below = b_.CreateAnd(b_.CreateNot(bits.start), b_.CreateSub(bits.start, one(bits.start)));
  Value* limit =
      limit_within(x, b_.CreateAnd(x.start, b_.CreateNot(below)), b_.CreateOr(x.start, below));
  return {b_.CreateOr(x.start, bits.start), x.step, least(limit, bits.limit)};
}

Line Lines::of_choice(const Line& condition, const Line& x, const Line& y) {
  return {b_.CreateSelect(condition.start, x.start, y.start),
          x.step || y.step ? b_.CreateSelect(condition.start, step_or_zero(x), step_or_zero(y))
                           : nullptr,
          least(least(x.limit, y.limit), condition.limit)};
}

std::optional<Line> Lines::of_comparison(CmpInst::Predicate predicate, const Line& x,
                                         const Line& y) {
  if (y.step)
    return x.step ? std::nullopt : of_comparison(CmpInst::getSwappedPredicate(predicate), y, x);
  Value* result = b_.CreateICmp(predicate, x.start, y.start);
  if (!x.step) return Line{result, nullptr, least(x.limit, y.limit)};
  Type* type = x.step->getType();
  const Line number{b_.CreateBitOrPointerCast(x.start, type), x.step, least(x.limit, y.limit)};
  Value* bound = b_.CreateBitOrPointerCast(y.start, type);
  const bool is_signed = CmpInst::isSigned(predicate);
  Value* low = lowest(type, is_signed);
  Value* high = highest(type, is_signed);
  // The bound parts the numbers in two, and belongs to the lower side or the upper, or to neither.
  const CmpInst::Predicate relation = ICmpInst::isEquality(predicate) ? predicate
                                      : is_signed ? ICmpInst::getUnsignedPredicate(predicate)
                                                  : predicate;
  const bool bound_is_lower = relation == CmpInst::ICMP_ULE || relation == CmpInst::ICMP_UGT;
  const bool bound_is_upper = relation == CmpInst::ICMP_ULT || relation == CmpInst::ICMP_UGE;
  Value* is_lower =
      b_.CreateICmp(is_signed ? (bound_is_lower ? CmpInst::ICMP_SLE : CmpInst::ICMP_SLT)
                              : (bound_is_lower ? CmpInst::ICMP_ULE : CmpInst::ICMP_ULT),
                    number.start, bound);
  low = b_.CreateSelect(is_lower, low, bound_is_upper ? bound : b_.CreateAdd(bound, one(bound)));
  high = b_.CreateSelect(is_lower, bound_is_lower ? bound : b_.CreateSub(bound, one(bound)), high);
  if (ICmpInst::isEquality(predicate)) {
    Value* is_equal = b_.CreateICmpEQ(number.start, bound);
    low = b_.CreateSelect(is_equal, bound, low);
    high = b_.CreateSelect(is_equal, bound, high);
  }
  return Line{result, nullptr, limit_within(number, low, high)};
}

std::optional<Line> Lines::of_division(const Line& x, const Line& divisor, bool is_signed,
                                       bool is_remainder) {
  const auto* constant = dyn_cast<ConstantInt>(divisor.start);
  if (divisor.step || (x.step && constant && constant->getValue().ult(least_constant_divisor)))
    return std::nullopt;
  Value* by = b_.CreateBinaryIntrinsic(Intrinsic::umax, divisor.start, one(divisor.start));
  Value* quotient = b_.CreateUDiv(x.start, by);
  Value* low = b_.CreateMul(quotient, by);
  Value* high = b_.CreateBinaryIntrinsic(is_signed ? Intrinsic::sadd_sat : Intrinsic::uadd_sat, low,
                                         b_.CreateSub(by, one(by)));
  Value* limit = least(limit_within(x, low, high), divisor.limit);
  // Only while nothing is negative does it divide as unsigned numbers do.
  if (is_signed)
    limit = b_.CreateSelect(b_.CreateIsNeg(b_.CreateOr(x.start, by)), b_.getInt64(0),
                            limit ? limit : b_.getInt64(longest_unguarded_loop));
  return is_remainder ? Line{b_.CreateSub(x.start, low), x.step, limit}
                      : Line{quotient, nullptr, limit};
}

std::optional<Line> Lines::of_binary(BinaryOperator& value, const Line& x, const Line& y) {
  const auto* constant = dyn_cast<ConstantInt>(value.getOperand(1));
  const auto* pace = dyn_cast_or_null<ConstantInt>(x.step);
  const auto power_of_two = [&](Value* exponent) {
    return Line{b_.CreateShl(one(exponent), exponent), nullptr, y.limit};
  };
  switch (value.getOpcode()) {
    case Instruction::Add:
    case Instruction::Sub:
      return of_sum(x, y, value.getOpcode() == Instruction::Sub);
    case Instruction::Or:
      if (haveNoCommonBitsSet(value.getOperand(0), value.getOperand(1),
                              value.getModule()->getDataLayout()))
        return of_sum(x, y);
      if (x.step && y.step) break;
      return x.step ? with_bits(x, y) : with_bits(y, x);
    case Instruction::Xor:
      if (!constant || !constant->isMinusOne()) break;
      return of_sum(y, x, true);
    case Instruction::Mul:
      if (x.step && y.step) break;
      return x.step ? of_product(x, y) : of_product(y, x);
    case Instruction::Shl:
      if (y.step) break;
      return of_product(x, power_of_two(y.start));
    case Instruction::LShr:
    case Instruction::AShr:
      if (y.step) break;
      // LLVM spells an extension as two shifts.
      if (constant && pace && constant->getValue().ule(pace->getValue().countTrailingZeros()))
        return Line{b_.CreateBinOp(value.getOpcode(), x.start, y.start),
                    b_.CreateAShr(x.step, y.start),
                    without_wrapping(x, value.getOpcode() == Instruction::AShr).limit};
      return of_division(x, power_of_two(y.start), value.getOpcode() == Instruction::AShr, false);
    case Instruction::And: {
      if (!constant || !constant->getValue().isShiftedMask()) break;
      const unsigned low_zeros = constant->getValue().countTrailingZeros();
      const unsigned top = constant->getValue().getActiveBits();
      const auto remainder = [&](const Line& of, unsigned bits) {
        return bits == constant->getBitWidth()
                   ? of
                   : of_division(of, power_of_two(ConstantInt::get(value.getType(), bits)), false,
                                 true);
      };
      const std::optional<Line> kept = remainder(x, top);
      if (!kept || low_zeros == 0) return kept;
      if (pace && pace->getValue().countTrailingZeros() >= low_zeros)
        return Line{b_.CreateAnd(x.start, y.start), x.step, kept->limit};
      const std::optional<Line> dropped = remainder(x, low_zeros);
      return dropped ? std::optional(Line{b_.CreateAnd(x.start, y.start), nullptr, dropped->limit})
                     : std::nullopt;
    }
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::URem:
    case Instruction::SRem:
      return of_division(
          x, y, value.getOpcode() == Instruction::SDiv || value.getOpcode() == Instruction::SRem,
          value.getOpcode() == Instruction::URem || value.getOpcode() == Instruction::SRem);
    default:
      break;
  }
  return std::nullopt;
}

std::optional<Line> Lines::of_offset(GetElementPtrInst& address) {
  MapVector<Value*, APInt> indices;
  APInt constant(64, 0);
  if (!cast<GEPOperator>(address).collectOffset(address.getModule()->getDataLayout(), 64, indices,
                                                constant))
    return std::nullopt;
  Line offset{b_.getInt(constant)};
  for (const auto& [index, scale] : indices) {
    const std::optional<Line> line = of(index);
    if (!line || index->getType()->getIntegerBitWidth() > 64) return std::nullopt;
    offset =
        of_sum(offset, of_product(of_extension(*line, b_.getInt64Ty(), true), {b_.getInt(scale)}));
  }
  return offset;
}

// What `next` has more than `value`, if that is the same in every iteration.
std::optional<Line> Lines::increment_of(Value* next, const PHINode& value) {
  if (next == &value) return Line{step_or_zero({starts_.lookup(next)})};
  auto* step = dyn_cast<Instruction>(next);
  if (!step || !loop_.contains(step)) return std::nullopt;
  const bool subtracts = step->getOpcode() == Instruction::Sub;
  if (!subtracts && step->getOpcode() != Instruction::Add && !isa<GetElementPtrInst>(step))
    return std::nullopt;
  for (unsigned side = 0; side < (step->getOpcode() == Instruction::Add ? 2U : 1U); ++side) {
    const std::optional<Line> earlier = increment_of(step->getOperand(side), value);
    const std::optional<Line> more = !earlier ? std::nullopt
                                     : isa<GetElementPtrInst>(step)
                                         ? of_offset(cast<GetElementPtrInst>(*step))
                                         : of(step->getOperand(1 - side));
    if (more && !more->step) return of_sum(*earlier, *more, subtracts);
  }
  return std::nullopt;
}

std::optional<Line> Lines::of_carried(PHINode& value) {
  const std::optional<Line> increment =
      increment_of(value.getIncomingValueForBlock(loop_.getLoopLatch()), value);
  if (!increment || value.getType()->isIntegerTy(1)) return std::nullopt;
  return Line{starts_.lookup(&value), increment->start, increment->limit};
}

std::optional<Line> Lines::of_edge(BasicBlock* from, BasicBlock* to) {
  const auto reached = blocks.find(from);
  const auto* branch = dyn_cast<BranchInst>(from->getTerminator());
  if (reached == blocks.end() || !branch) return std::nullopt;
  const Line is_reached = reached->second;
  if (branch->isUnconditional() || branch->getSuccessor(0) == branch->getSuccessor(1))
    return is_reached;
  const std::optional<Line> condition = of(branch->getCondition());
  if (!condition) return std::nullopt;
  return Line{b_.CreateAnd(is_reached.start, branch->getSuccessor(0) == to
                                                 ? condition->start
                                                 : b_.CreateNot(condition->start)),
              nullptr, least(is_reached.limit, condition->limit)};
}

std::optional<Line> Lines::of_joined(PHINode& value) {
  std::optional<Line> result;
  for (const Use& incoming : value.incoming_values()) {
    const std::optional<Line> is_taken =
        of_edge(value.getIncomingBlock(incoming), value.getParent());
    const std::optional<Line> line = is_taken ? of(incoming) : std::nullopt;
    if (!line) return std::nullopt;
    result = result ? of_choice(*is_taken, *line, *result) : *line;
  }
  return result;
}

std::optional<Line> Lines::compute(Instruction& value) {
  if (auto* choice = dyn_cast<PHINode>(&value))
    return choice->getParent() == loop_.getHeader() ? of_carried(*choice) : of_joined(*choice);
  const bool is_given = value.hasMetadata(LLVMContext::MD_invariant_load);
  if (!is_given && !isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst, SelectInst,
                        FreezeInst, MinMaxIntrinsic>(value))
    return std::nullopt;
  SmallVector<Line> operands;
  for (Value* operand : value.operands()) {
    const std::optional<Line> line = of(operand);
    if (!line) return std::nullopt;
    operands.push_back(*line);
  }
  if (!value.isIntDivRem() && none_of(operands, [](const Line& line) { return line.step; })) {
    Instruction* copy = value.clone();
    copy->dropPoisonGeneratingFlags();
    Value* limit = nullptr;
    for (Use& operand : copy->operands()) {
      operand = operands[operand.getOperandNo()].start;
      limit = least(limit, operands[operand.getOperandNo()].limit);
    }
    return Line{b_.Insert(copy), nullptr, limit};
  }
  const Line& x = operands[0];
  if (value.getType()->isIntegerTy(1) && !isa<ICmpInst>(value)) return std::nullopt;
  if (auto* binary = dyn_cast<BinaryOperator>(&value)) return of_binary(*binary, x, operands[1]);
  if (auto* comparison = dyn_cast<ICmpInst>(&value))
    return of_comparison(comparison->getPredicate(), x, operands[1]);
  if (isa<SelectInst>(value)) return of_choice(x, operands[1], operands[2]);
  if (isa<FreezeInst>(value)) return x;
  if (isa<SExtInst, ZExtInst>(value)) return of_extension(x, value.getType(), isa<SExtInst>(value));
  if (isa<TruncInst>(value))
    return Line{b_.CreateTrunc(x.start, value.getType()), b_.CreateTrunc(x.step, value.getType()),
                x.limit};
  if (auto* cast = dyn_cast<CastInst>(&value);
      cast &&
      (isa<AddrSpaceCastInst>(cast) || cast->isNoopCast(value.getModule()->getDataLayout())))
    return Line{b_.CreateCast(cast->getOpcode(), x.start, value.getType()), x.step, x.limit};
  if (auto* extreme = dyn_cast<MinMaxIntrinsic>(&value)) {
    const std::optional<Line> is_first = of_comparison(extreme->getPredicate(), x, operands[1]);
    return is_first ? std::optional(of_choice(*is_first, x, operands[1])) : std::nullopt;
  }
  const std::optional<Line> offset =
      isa<GetElementPtrInst>(value) ? of_offset(cast<GetElementPtrInst>(value)) : std::nullopt;
  if (!offset) return std::nullopt;
  return Line{b_.CreateGEP(b_.getInt8Ty(), x.start, offset->start),
              b_.CreateAdd(step_or_zero(x), step_or_zero(*offset)), least(x.limit, offset->limit)};
}

std::optional<Line> Lines::of(Value* value) {
  Type* type = value->getType();
  if (!type->isIntOrPtrTy() || (type->isIntegerTy() && type->getIntegerBitWidth() > 64))
    return std::nullopt;
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop_.contains(instruction)) return Line{value};
  // A value that is met again on the way depends on itself.
  if (const auto [entry, is_new] = known_.try_emplace(value); !is_new) return entry->second;
  const std::optional<Line> line = compute(*instruction);
  return known_[value] = line;
}

}  // namespace gpumock::engine::ir
