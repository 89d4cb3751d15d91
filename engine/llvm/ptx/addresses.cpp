#include "engine/llvm/ptx/addresses.hpp"

#include "engine/llvm/fences.hpp"

namespace gpumock::engine::ir::ptx {

StateSpace take_space(Step& step) {
  const StringRef space = step.take_one_of(
      ".global .const .shared .shared::cta .shared::cluster .local .param .param::entry "
      ".param::func");
  return space.empty()                 ? StateSpace::generic
         : space.startswith(".shared") ? StateSpace::shared
         : space.startswith(".param")  ? StateSpace::parameter
         : space == ".local"           ? StateSpace::local
                                       : StateSpace::global;
}

void ignore_cache_hints(Step& step, std::size_t policy) {
  if (step.take(".L2::cache_hint") && policy < step.size()) step[policy];
  step.ignore(".nc .ca .cg .cs .lu .cv .wb .wt");
  while (!step.take_starting_with(".L1::").empty() || !step.take_starting_with(".L2::").empty())
    continue;
}

AtomicOrdering take_ordering(Step& step) {
  if (step.take(".sys")) mark_system_scope(step.b);
  step.ignore(".cta .cluster .gpu .weak .mmio");
  return StringSwitch<AtomicOrdering>(step.take_one_of(".relaxed .acquire .release .acq_rel .sc"))
      .Case(".relaxed", AtomicOrdering::Monotonic)
      .Case(".acquire", AtomicOrdering::Acquire)
      .Case(".release", AtomicOrdering::Release)
      .Case(".acq_rel", AtomicOrdering::AcquireRelease)
      .Case(".sc", AtomicOrdering::SequentiallyConsistent)
      .Default(AtomicOrdering::NotAtomic);
}

Value* generic_address(Step& step, const Operand& operand, StateSpace space) {
  Builder& b = step.b;
  step.require(operand.parts.empty());
  const Named* named = operand.name.empty() ? nullptr : step.names.find(operand.name, step.block());
  if (named && named->kind == Named::Kind::variable) space = named->space;
  const bool is_short = space == StateSpace::shared ||
                        (named && named->type && named->type->getPrimitiveSizeInBits() == 32);
  Operand value = operand;
  value.kind = operand.name.empty() ? Operand::Kind::constant : Operand::Kind::name;
  Value* address =
      b.CreateZExt(step.read(value, is_short ? b.getInt32Ty() : b.getInt64Ty()), b.getInt64Ty());
  return space == StateSpace::shared ? b.CreateAdd(address, b.getInt64(abi::shared_window))
                                     : address;
}

Value* is_shared_address(Builder& b, Value* generic) {
  return b.CreateICmpEQ(b.CreateLShr(generic, 32), b.getInt64(abi::shared_window >> 32));
}

Value* pointer_to(Step& step, const Operand& operand, StateSpace space, std::size_t bytes) {
  step.require(operand.kind == Operand::Kind::address);
  // With no integer on the way, parameters become plain values once the calls are inlined.
  const Named* named = operand.name.empty() ? nullptr : step.names.find(operand.name, step.block());
  if (named && named->space == StateSpace::parameter &&
      core::fits_within(operand.constant.bits, bytes, named->size))
    return step.b.CreateConstGEP1_64(step.b.getInt8Ty(), named->value, operand.constant.bits);
  return step.b.CreateIntToPtr(generic_address(step, operand, space), step.b.getPtrTy());
}

}  // namespace gpumock::engine::ir::ptx
