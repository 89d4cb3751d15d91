// Private variables become registers where they can, and else lie in the runtime's memory, never on
// a stack.
#include "engine/llvm/accesses.hpp"
#include "engine/llvm/cuda_calls.hpp"
#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

constexpr std::size_t max_private_bytes = std::size_t{64} << 20;
constexpr std::size_t frame_alignment = 128;

std::uint64_t size_of(const AllocaInst& variable) {
  const auto bits = variable.getAllocationSizeInBits(variable.getModule()->getDataLayout());
  if (!bits || !variable.isStaticAlloca())
    throw Unrunnable{"it has a private array whose size is no constant"};
  return bits->getFixedSize() / 8;
}

// Whether it is a constant offset into a private variable; and if so, whether so many bytes fit
// there.
std::optional<bool> fits_in_variable(const Value* pointer, std::uint64_t bytes,
                                     const DataLayout& layout) {
  APInt offset(64, 0);
  const auto* variable = dyn_cast<AllocaInst>(
      pointer->stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true));
  if (!variable) return std::nullopt;
  return core::fits_within(offset.getZExtValue(), bytes, size_of(*variable));
}

// It names a member, which any object of its type has.
bool stays_within_type(const GetElementPtrInst& step) {
  if (!step.hasAllConstantIndices() || !cast<Constant>(step.getOperand(1))->isNullValue())
    return false;
  Type* type = step.getSourceElementType();
  for (const Use& index : drop_begin(step.indices())) {
    const std::uint64_t number = cast<Constant>(index)->getUniqueInteger().getLimitedValue();
    if (!type->isStructTy() &&
        number >= (type->isArrayTy() ? type->getArrayNumElements()
                                     : cast<FixedVectorType>(type)->getNumElements()))
      return false;
    type = GetElementPtrInst::getTypeAtIndex(type, number);
  }
  return true;
}

void hide(const KernelFunction& kernel, Use& pointer) {
  Builder b(cast<Instruction>(pointer.getUser()));
  Value* hidden = b.CreateCall(&kernel.marker(Marker::opaque),
                               b.CreatePointerBitCastOrAddrSpaceCast(pointer, b.getPtrTy()));
  pointer = b.CreatePointerBitCastOrAddrSpaceCast(hidden, pointer->getType());
}

// LLVM drops an access that it can see is outside its variable, and nobody would hear of it.
void hide_possible_overruns(const KernelFunction& kernel) {
  const DataLayout& layout = kernel.module.getDataLayout();
  for (const MemoryAccess& access : unchecked_accesses(*kernel.function)) {
    const auto* bytes = dyn_cast<ConstantInt>(access.bytes);
    if (!bytes || !fits_in_variable(*access.pointer, bytes->getZExtValue(), layout).value_or(true))
      hide(kernel, *access.pointer);
  }
  for (GetElementPtrInst* step : all_of_type<GetElementPtrInst>(*kernel.function)) {
    const unsigned space = step->getAddressSpace();
    const bool may_be_private =
        space != 1 && space != constant_address_space && space != local_address_space;
    // gpumock's own are in bounds.
    if (!may_be_private || step->isInBounds() || !step->getPointerOperandType()->isPointerTy())
      continue;
    if (!fits_in_variable(step, 1, layout).value_or(stays_within_type(*step)))
      hide(kernel, step->getOperandUse(0));
  }
}

// "values" for what inlining and splitting have made "values.i.sroa.2".
std::string source_name(const AllocaInst& variable) {
  return variable.getName().split('.').first.str();
}

void place_private_variables(KernelFunction& kernel) {
  Plan& plan = kernel.plan;
  const std::vector<AllocaInst*> variables = all_of_type<AllocaInst>(*kernel.function);
  if (variables.empty()) return;
  for (const AllocaInst* variable : variables) {
    const std::size_t offset =
        alignTo(plan.frame_bytes,
                std::clamp<std::size_t>(variable->getAlign().value(), 16, frame_alignment));
    plan.private_variables.push_back({source_name(*variable), offset, size_of(*variable)});
    plan.frame_bytes = core::saturating_add(offset + abi::variable_gap_bytes, size_of(*variable));
    if (plan.frame_bytes > max_private_bytes)
      throw Unrunnable{"its private variables take more than 64 MiB for each work-item"};
  }
  plan.frame_bytes = alignTo(plan.frame_bytes, frame_alignment);
  Builder b(&*kernel.function->getEntryBlock().getFirstInsertionPt());
  Value* frame = kernel.load_state(b, b.getPtrTy(), offsetof(abi::State, frames));
  // Work-items that are never suspended have it one after the other.
  if (plan.has_suspensions())
    frame = b.CreateInBoundsGEP(ArrayType::get(b.getInt8Ty(), plan.frame_bytes), frame,
                                b.CreateZExt(kernel.local_id(b, linear_axis), b.getInt64Ty()));
  for (std::size_t index = 0; index < variables.size(); ++index)
    variables[index]->replaceAllUsesWith(
        b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), frame, plan.private_variables[index].offset));
  for (AllocaInst* variable : variables) variable->eraseFromParent();
}

Value* object_value(const KernelFunction& kernel, Builder& b, std::uint32_t number) {
  const auto state = [&](std::size_t offset) { return kernel.load_state(b, b.getPtrTy(), offset); };
  const std::size_t offset = kernel.plan.objects[number].offset;
  if (number >= kernel.first_local_variable())
    return b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), state(offsetof(abi::State, local)), offset);
  if (number < kernel.first_variable() && kernel.space_of(number) != Space::local)
    return kernel.load_constant(b, b.getPtrTy(), state(offsetof(abi::State, arguments)), offset);
  return kernel.load_constant(b, b.getPtrTy(), kernel.region(b, b.getInt32(number)),
                              offsetof(abi::Region, begin));
}

}  // namespace

std::pair<std::string, std::size_t> describe_private_variable(const AllocaInst& variable) {
  return {source_name(variable), size_of(variable)};
}

void promote_private_variables(KernelFunction& kernel, Optimiser& optimiser) {
  Function& function = *kernel.function;
  hide_possible_overruns(kernel);
  optimiser.run(function, "sroa");
  for (CallInst* hidden : kernel.calls_of(Marker::opaque))
    replace(hidden, hidden->getArgOperand(0));
  replace_undefined_values(function);
  // What an earlier work-item has left would depend on how the kernel is compiled.
  for (AllocaInst* variable : all_of_type<AllocaInst>(function)) {
    if (source_name(*variable) == call_stack_name) continue;
    Builder b(variable->getNextNode());
    b.CreateMemSet(variable, b.getInt8(0), size_of(*variable), Align(1))
        ->setMetadata(LLVMContext::MD_tbaa, kernel.any_kernel_data());
  }
}

void place_memory(KernelFunction& kernel) {
  place_private_variables(kernel);
  for (CallInst* object : kernel.calls_of(Marker::object)) {
    Builder b(object);
    replace(object, object_value(kernel, b, number_in(*object)));
  }
  for (CallInst* exchange : kernel.calls_of(Marker::exchange)) {
    Builder b(exchange);
    Value* exchanges = kernel.load_state(b, b.getPtrTy(), offsetof(abi::State, exchanges));
    replace(exchange, b.CreateInBoundsGEP(
                          ArrayType::get(b.getInt8Ty(), kernel.plan.exchange_bytes), exchanges,
                          b.CreateZExt(kernel.local_id(b, linear_axis), b.getInt64Ty())));
  }
}

}  // namespace gpumock::engine::ir
