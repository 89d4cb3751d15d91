#include "engine/llvm/accesses.hpp"

namespace gpumock::engine::ir {
namespace {

// No instruction of a GPU moves more at once.
constexpr std::uint64_t greatest_alignment = 16;

}  // namespace

std::vector<MemoryAccess> unchecked_accesses(Function& function) {
  using core::AccessKind;
  const DataLayout& layout = function.getParent()->getDataLayout();
  std::vector<MemoryAccess> accesses;
  for (Instruction& instruction : instructions(function)) {
    if (instruction.hasMetadata(LLVMContext::MD_tbaa)) continue;
    const auto add = [&](unsigned operand, Type* type, AccessKind kind, Align alignment) {
      const std::uint64_t bytes = layout.getTypeStoreSize(type);
      accesses.push_back(
          {&instruction, &instruction.getOperandUse(operand),
           ConstantInt::get(Type::getInt64Ty(function.getContext()), bytes),
           instruction.isAtomic() ? AccessKind::atomic : kind,
           Align(std::min({alignment.value(), PowerOf2Ceil(std::max<std::uint64_t>(bytes, 1)),
                           greatest_alignment}))});
    };
    if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
      add(0, load->getType(), AccessKind::read, load->getAlign());
    } else if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
      add(1, store->getValueOperand()->getType(), AccessKind::write, store->getAlign());
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      add(0, instruction.getOperand(1)->getType(), AccessKind::atomic, Align(greatest_alignment));
    } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
      if (isa<MemTransferInst>(block))
        accesses.push_back(
            {block, &block->getOperandUse(1), block->getLength(), AccessKind::read, Align(1)});
      accesses.push_back(
          {block, &block->getOperandUse(0), block->getLength(), AccessKind::write, Align(1)});
    }
  }
  return accesses;
}

std::uint64_t defined_array_bit(const Plan& plan, const Check& check) {
  const auto* object = dyn_cast<ConstantInt>(check.object());
  return !plan.sites[check.site()].may_race && object && !object->uge(64)
             ? std::uint64_t{1} << object->getZExtValue()
             : 0;
}

Value* are_defined_arrays(const KernelFunction& kernel, Builder& b, std::uint64_t bits) {
  Value* defined = kernel.load_state(b, b.getInt64Ty(), offsetof(abi::State, defined_arrays));
  return b.CreateICmpEQ(b.CreateAnd(defined, bits), b.getInt64(bits));
}

LoadInst* load_from_region(const KernelFunction& kernel, Builder& b, const Site& site,
                           Value* region, Type* type, std::size_t offset) {
  // The runtime moves the regions that it finds by address from one private variable to the next.
  if (site.space == Space::unknown)
    return kernel.as_own(
        b.CreateLoad(type, b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), region, offset)));
  return kernel.load_constant(b, type, region, offset);
}

Bounds bounds_of(const KernelFunction& kernel, Builder& b, const Site& site, Value* base,
                 Value* object, Value* region) {
  if (site.space == Space::private_variable)
    return {b.CreatePtrToInt(base, b.getInt64Ty()), b.CreateZExt(object, b.getInt64Ty())};
  if (site.variable_size != 0)
    return {b.CreatePtrToInt(base, b.getInt64Ty()), b.getInt64(site.variable_size)};
  if (site.space != Space::unknown) region = kernel.region(b, object);
  const auto field = [&](std::size_t offset) {
    return load_from_region(kernel, b, site, region, b.getInt64Ty(), offset);
  };
  return {field(offsetof(abi::Region, begin)), field(offsetof(abi::Region, size)),
          site.space == Space::local ? nullptr : field(offsetof(abi::Region, to_host)),
          site.space == Space::global || site.space == Space::unknown ? region : nullptr};
}

Value* fits(Builder& b, Value* offset, Value* bytes, Value* size) {
  return b.CreateICmpULT(offset, b.CreateBinaryIntrinsic(Intrinsic::usub_sat, size,
                                                         b.CreateSub(bytes, b.getInt64(1))));
}

}  // namespace gpumock::engine::ir
