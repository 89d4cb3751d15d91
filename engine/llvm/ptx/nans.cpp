// A GPU gives one NaN for all arithmetic on floats, where the processor passes on an operand's.
#include <llvm/ADT/SetVector.h>

#include "engine/llvm/ptx/module_passes.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

constexpr std::uint32_t canonical_nan = 0x7fff'ffff;

bool only_passes_on(const User& user) {
  return isa<PHINode, SelectInst, BitCastInst>(user) &&
         (user.getType()->isFloatTy() || user.getType()->isIntegerTy(32));
}

// Whether one NaN is as good as another to it.
bool is_blind(const Use& use) {
  if (const auto* call = dyn_cast<IntrinsicInst>(use.getUser()))
    return call->getIntrinsicID() != Intrinsic::copysign && call->getType()->isFloatTy();
  if (const auto* call = dyn_cast<CallInst>(use.getUser()))
    return call->getCalledOperand()->getName() == result_marker;
  return use->getType()->isFloatTy() &&
         isa<BinaryOperator, UnaryOperator, FCmpInst, FPToSIInst, FPToUIInst>(use.getUser());
}

bool is_no_nan(const Value* value) {
  if (const auto* integer = dyn_cast<ConstantInt>(value))
    return !APFloat(APFloat::IEEEsingle(), integer->getValue().zextOrTrunc(32)).isNaN();
  return isa<UndefValue>(value) || (isa<ConstantFP>(value) && !cast<ConstantFP>(value)->isNaN());
}

// The results, and the values that can be nothing but results.
SetVector<Instruction*> find_unsettled(ArrayRef<CallInst*> results) {
  SetVector<Instruction*> reached(results.begin(), results.end());
  // NOLINTNEXTLINE(modernize-loop-convert): it grows on the way
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (User* user : reached[next]->users()) {
      if (only_passes_on(*user)) reached.insert(cast<Instruction>(user));
    }
  }
  DenseSet<const Value*> kept(reached.begin(), reached.end());
  for (SmallVector<User*> doubted(reached.begin(), reached.end()); !doubted.empty();) {
    User* one = doubted.pop_back_val();
    if (!only_passes_on(*one) || !kept.contains(one) ||
        all_of(drop_begin(one->operand_values(), isa<SelectInst>(one) ? 1 : 0),
               [&](const Value* value) { return kept.contains(value) || is_no_nan(value); }))
      continue;
    kept.erase(one);
    append_range(doubted, one->users());
  }
  reached.remove_if([&](const Value* value) { return !kept.contains(value); });
  return reached;
}

Value* settled(Instruction& value) {
  Builder b(isa<PHINode>(value) ? &*value.getParent()->getFirstInsertionPt() : value.getNextNode());
  Value* real = b.CreateBitCast(&value, b.getFloatTy());
  return b.CreateSelect(b.CreateFCmpUNO(real, real),
                        b.CreateBitCast(b.getInt32(canonical_nan), value.getType()), &value);
}

}  // namespace

void settle_nans(Function& function) {
  std::vector<CallInst*> results = all_of_type<CallInst>(function);
  std::erase_if(results, [](const CallInst* call) {
    return call->getCalledOperand()->getName() != result_marker;
  });
  const SetVector<Instruction*> unsettled = find_unsettled(results);
  for (Instruction* value : unsettled) {
    Value* seen = nullptr;
    for (Use* use : SmallVector<Use*>(make_pointer_range(value->uses()))) {
      if (is_blind(*use) || unsettled.contains(cast<Instruction>(use->getUser()))) continue;
      if (!seen) seen = settled(*value);
      use->set(seen);
    }
  }
  for (CallInst* call : results) replace(call, call->getArgOperand(0));
}

}  // namespace gpumock::engine::ir::ptx
