// Atomic changes and fences.
#include "engine/llvm/fences.hpp"
#include "engine/llvm/ptx/addresses.hpp"
#include "engine/llvm/ptx/real_formats.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

constexpr AtomicOrdering strongest = AtomicOrdering::SequentiallyConsistent;

Value* reduce_reals(Step& step, StringRef operation, const DataType& type, Value* flushes,
                    Value* old, Value* operand) {
  Builder& b = step.b;
  const auto flushed = [&](Value* real) {
    return flushes == b.getFalse() ? real
                                   : b.CreateSelect(flushes, flush_subnormal(b, real, type), real);
  };
  auto results = unpack_reals(b, b.CreateBitCast(old, operand->getType()), type, false);
  const auto given = unpack_reals(b, operand, type, false);
  for (const auto& [result, other] : zip(results, given)) {
    if (operation == ".add") {
      result = flushed(result);
      result = flushed(b.CreateFAdd(result, flushed(other)));
      if (!type.is_native_real()) result = round_to(b, result, type, {});
    } else {
      result = extreme_real_of(b, result, other, operation == ".max");
    }
  }
  return as_integer(b, pack_reals(step, results, type));
}

void change_atomically(Step& step) {
  if (step.take(".async")) return store_asynchronously(step);
  Builder& b = step.b;
  const bool has_result = step.name == "atom";
  const std::size_t first = has_result ? 1 : 0;
  const StateSpace space = take_space(step);
  if (isReleaseOrStronger(take_ordering(step))) mark_release(b);
  step.ignore(".noftz .v2 .v4 .v8");
  const StringRef operation = step.take_one_of(".and .or .xor .cas .exch .add .inc .dec .min .max");
  const DataType& type = step.take_type();
  step.require(!operation.empty() && type.bits() >= 16);
  ignore_cache_hints(step, first + 2);
  const std::vector<Operand> operands = step.elements_of(step[first + 1]);
  const std::vector<Operand> results = has_result ? step.elements_of(step[0]) : operands;
  step.require(results.size() == operands.size());
  Value* pointer = pointer_to(step, step[first], space, type.bits() / 8);
  // The units that add floats in global memory flush them.
  Value* flushes = b.getInt1(type.is(".f32") && space != StateSpace::shared);
  if (type.is(".f32") && space == StateSpace::generic)
    flushes = b.CreateNot(is_shared_address(b, generic_address(step, step[first], space)));
  SmallVector<Value*> old;
  for (const Operand& operand : operands) {
    Value* value = step.read(operand, type.in(b.getContext()));
    Value* place = b.CreateConstGEP1_64(value->getType(), pointer, old.size());
    if (operation == ".cas") {
      step.require(type.is_integer());
      old.push_back(
          b.CreateExtractValue(b.CreateAtomicCmpXchg(place, value, step.read(3, type),
                                                     Align(type.bits() / 8), strongest, strongest),
                               0));
    } else {
      old.push_back(reduce_into(step, operation, type, flushes, place, value));
    }
  }
  for (std::size_t index = 0; has_result && index < old.size(); ++index)
    step.write(results[index], old[index]);
}

void fence(Step& step) {
  // These order a thread's accesses with those of units that gpumock does not have apart.
  if (step.take(".proxy") || step.take(".mbarrier_init")) {
    while (!step.take_starting_with(".").empty()) continue;
    return;
  }
  step.take_starting_with(".sync_restrict");
  const bool is_for_block = step.take(".cta");
  const bool is_sequential = take_ordering(step) == strongest || step.name == "membar";
  step.ignore(".gl");
  step.b.CreateFence(is_sequential && !is_for_block ? strongest : AtomicOrdering::AcquireRelease,
                     step.b.getContext().getOrInsertSyncScopeID(is_for_block ? group_scope : ""));
}

}  // namespace

Value* update_atomically(Step& step, Value* pointer, Type* type,
                         function_ref<Value*(Value*)> update) {
  Builder& b = step.b;
  BasicBlock* before = b.GetInsertBlock();
  BasicBlock* retry = BasicBlock::Create(b.getContext(), "", before->getParent());
  BasicBlock* after = BasicBlock::Create(b.getContext(), "", before->getParent());
  const Align alignment(type->getPrimitiveSizeInBits() / 8);
  LoadInst* first = b.CreateAlignedLoad(type, pointer, alignment);
  first->setAtomic(AtomicOrdering::Monotonic);
  b.CreateBr(retry);
  b.SetInsertPoint(retry);
  PHINode* old = b.CreatePHI(type, 2);
  old->addIncoming(first, before);
  AtomicCmpXchgInst* exchange =
      b.CreateAtomicCmpXchg(pointer, old, update(old), alignment, strongest, strongest);
  exchange->setWeak(true);
  old->addIncoming(b.CreateExtractValue(exchange, 0), retry);
  b.CreateCondBr(b.CreateExtractValue(exchange, 1), after, retry);
  b.SetInsertPoint(after);
  return old;
}

Value* reduce_into(Step& step, StringRef operation, const DataType& type, Value* flushes,
                   Value* pointer, Value* operand) {
  Builder& b = step.b;
  Type* bits = b.getIntNTy(type.bits());
  if (type.is_real()) {
    step.require(operation == ".add" || operation == ".min" || operation == ".max");
    return update_atomically(step, pointer, bits, [&](Value* old) {
      return reduce_reals(step, operation, type, flushes, old, operand);
    });
  }
  if (operation == ".inc" || operation == ".dec" || type.bits() > 64) {
    return update_atomically(step, pointer, bits, [&](Value* old) {
      if (operation == ".exch") return operand;
      // Zero less one is above any bound too.
      Value* next = b.CreateAdd(old, ConstantInt::getSigned(bits, operation == ".inc" ? 1 : -1));
      Value* wraps = b.CreateICmpUGE(operation == ".inc" ? old : next, operand);
      return b.CreateSelect(wraps, operation == ".inc" ? ConstantInt::get(bits, 0) : operand, next);
    });
  }
  const auto which = StringSwitch<AtomicRMWInst::BinOp>(operation)
                         .Case(".and", AtomicRMWInst::And)
                         .Case(".or", AtomicRMWInst::Or)
                         .Case(".xor", AtomicRMWInst::Xor)
                         .Case(".add", AtomicRMWInst::Add)
                         .Case(".min", type.is_signed() ? AtomicRMWInst::Min : AtomicRMWInst::UMin)
                         .Case(".max", type.is_signed() ? AtomicRMWInst::Max : AtomicRMWInst::UMax)
                         .Default(AtomicRMWInst::Xchg);
  return b.CreateAtomicRMW(which, pointer, operand, Align(type.bits() / 8), strongest);
}

void add_atomics(Translations& all) {
  all["atom"] = all["red"] = change_atomically;
  all["fence"] = all["membar"] = fence;
}

}  // namespace gpumock::engine::ir::ptx
