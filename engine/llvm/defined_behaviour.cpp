// A wrong kernel must not crash the process, nor compute other values once it is optimised. So LLVM
// is left nothing undefined to make use of.
#include "engine/llvm/conversions.hpp"
#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

// None of these promises is checked, so none may be relied on.
void drop_promises(Instruction& instruction) {
  instruction.dropPoisonGeneratingFlags();
  if (isa<FPMathOperator>(instruction)) instruction.copyFastMathFlags(FastMathFlags());
  instruction.dropUnknownNonDebugMetadata();
  auto* call = dyn_cast<CallInst>(&instruction);
  if (!call) return;
  call->setCallingConv(CallingConv::C);
  call->setTailCallKind(CallInst::TCK_None);
  if (isa<IntrinsicInst>(call)) return;
  AttributeList kept;
  for (unsigned index = 0; index < call->arg_size(); ++index) {
    if (Type* type = call->isByValArgument(index) ? call->getParamByValType(index) : nullptr)
      kept = kept.addParamAttribute(call->getContext(), index,
                                    Attribute::getWithByValType(call->getContext(), type));
  }
  call->setAttributes(kept);
}

void drop_promises(Function& function) {
  AttributeList kept;
  for (const Argument& parameter : function.args()) {
    if (parameter.hasByValAttr())
      kept = kept.addParamAttribute(function.getContext(), parameter.getArgNo(),
                                    parameter.getAttribute(Attribute::ByVal));
  }
  function.setAttributes(kept);
  function.setCallingConv(CallingConv::C);
  function.addFnAttr(Attribute::NullPointerIsValid);
}

// The languages leave the result open, but the processor would trap.
void guard_division(Builder& b, BinaryOperator& division) {
  Value* divisor = division.getOperand(1);
  Type* type = division.getType();
  if (const auto* constant = dyn_cast<ConstantInt>(divisor);
      constant && !constant->isZero() && !constant->isMinusOne())
    return;
  Value* traps = b.CreateIsNull(divisor);
  if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
    Value* is_least = b.CreateICmpEQ(
        division.getOperand(0),
        ConstantInt::get(type, APInt::getSignedMinValue(type->getScalarSizeInBits())));
    traps = b.CreateOr(
        traps, b.CreateAnd(is_least, b.CreateICmpEQ(divisor, Constant::getAllOnesValue(type))));
  }
  division.setOperand(1, b.CreateSelect(traps, ConstantInt::get(type, 1), divisor));
}

void wrap_operand(Builder& b, Instruction& instruction, unsigned operand, unsigned modulus) {
  Value* value = instruction.getOperand(operand);
  if (!isUIntN(value->getType()->getScalarSizeInBits(), modulus)) return;
  instruction.setOperand(operand,
                         isPowerOf2_32(modulus)
                             ? b.CreateAnd(value, modulus - 1)
                             : b.CreateURem(value, ConstantInt::get(value->getType(), modulus)));
}

void define_intrinsic(Builder& b, IntrinsicInst& call) {
  switch (call.getIntrinsicID()) {
    case Intrinsic::abs:
    case Intrinsic::ctlz:
    case Intrinsic::cttz:
      return call.setArgOperand(1, b.getFalse());
    case Intrinsic::fptosi_sat:
    case Intrinsic::fptoui_sat:
      return replace(&call, real_to_integer(b, call.getArgOperand(0), call.getType(),
                                            call.getIntrinsicID() == Intrinsic::fptosi_sat));
    case Intrinsic::expect:
    case Intrinsic::annotation:
    case Intrinsic::ptr_annotation:
      return replace(&call, call.getArgOperand(0));
    default:
      if (call.isAssumeLikeIntrinsic() && call.use_empty()) call.eraseFromParent();
  }
}

void define_instruction(Instruction& instruction) {
  Builder b(&instruction);
  Type* type = instruction.getType();
  if (instruction.isIntDivRem()) {
    guard_division(b, cast<BinaryOperator>(instruction));
  } else if (instruction.isShift()) {
    wrap_operand(b, instruction, 1, type->getScalarSizeInBits());
  } else if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
    wrap_operand(b, instruction, instruction.getNumOperands() - 1,
                 cast<FixedVectorType>(instruction.getOperand(0)->getType())->getNumElements());
  } else if (isa<FPToSIInst, FPToUIInst>(instruction)) {
    replace(&instruction,
            real_to_integer(b, instruction.getOperand(0), type, isa<FPToSIInst>(instruction)));
  } else if (auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
    SmallVector<int> mask(shuffle->getShuffleMask().begin(), shuffle->getShuffleMask().end());
    std::ranges::replace(mask, UndefMaskElem, 0);
    shuffle->setShuffleMask(mask);
  } else if (auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) {
    define_intrinsic(b, *intrinsic);
  }
}

}  // namespace

void define_behaviour(Function& function) {
  drop_promises(function);
  replace_undefined_values(function);
  fuse_multiply_adds(function);
  for (Instruction* instruction : all_of_type<Instruction>(function)) {
    // Its hints on unrolling stay.
    if (!isa<BranchInst>(instruction)) drop_promises(*instruction);
    define_instruction(*instruction);
  }
}

void replace_undefined_values(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    for (Use& operand : instruction.operands()) {
      auto* constant = dyn_cast<Constant>(operand);
      if (!constant || (!isa<UndefValue>(constant) && !constant->containsUndefOrPoisonElement()))
        continue;
      Type* type = constant->getType();
      operand = isa<UndefValue>(constant)
                    ? Constant::getNullValue(type)
                    : Constant::replaceUndefsWith(constant,
                                                  Constant::getNullValue(type->getScalarType()));
    }
  }
}

// As GPUs do. Left to LLVM, the choice would differ between variants and between processors.
void fuse_multiply_adds(Function& function) {
  for (IntrinsicInst* call : all_of_type<IntrinsicInst>(function)) {
    if (call->getIntrinsicID() != Intrinsic::fmuladd && call->getIntrinsicID() != Intrinsic::fma)
      continue;
    Builder b(call);
    replace(call, multiply_add(b, call->getArgOperand(0), call->getArgOperand(1),
                               call->getArgOperand(2)));
  }
}

}  // namespace gpumock::engine::ir
