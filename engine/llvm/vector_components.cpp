// For `v[i].x`, clang loads and stores all of the vector, which would put the other components in a
// race.
#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

bool is_shared_vector(const LoadInst* load) {
  return load && load->isSimple() && load->getType()->isVectorTy() &&
         load->getType()->getScalarSizeInBits() % 8 == 0 && load->getPointerAddressSpace() != 0;
}

std::pair<Value*, Align> place_of_component(Builder& b, LoadInst& load, unsigned index) {
  Type* type = load.getType()->getScalarType();
  return {b.CreateConstGEP1_64(type, load.getPointerOperand(), index),
          commonAlignment(load.getAlign(), index * type->getScalarSizeInBits() / 8)};
}

bool is_unchanged_between(const Instruction& first, const Instruction& last) {
  return first.getParent() == last.getParent() &&
         std::none_of(first.getIterator(), last.getIterator(),
                      [](const Instruction& between) { return between.mayWriteToMemory(); });
}

void narrow_store(StoreInst& store) {
  auto* change = dyn_cast<Instruction>(store.getValueOperand());
  auto* load = change && isa<InsertElementInst, ShuffleVectorInst>(change)
                   ? dyn_cast<LoadInst>(change->getOperand(0))
                   : nullptr;
  if (!is_shared_vector(load) || !store.isSimple() ||
      load->getPointerOperand() != store.getPointerOperand() ||
      load->getType() != change->getType() || !is_unchanged_between(*load, store))
    return;
  const auto* shuffle = dyn_cast<ShuffleVectorInst>(change);
  const auto* inserted = shuffle ? nullptr : dyn_cast<ConstantInt>(change->getOperand(2));
  if (!shuffle && !inserted) return;
  Builder b(&store);
  const auto count = static_cast<int>(cast<FixedVectorType>(load->getType())->getNumElements());
  for (int index = 0; index < count; ++index) {
    const int from = shuffle                      ? shuffle->getMaskValue(index)
                     : inserted->equalsInt(index) ? count
                                                  : index;
    if (from == index) continue;
    Value* value = !shuffle
                       ? change->getOperand(1)
                       : b.CreateExtractElement(change->getOperand(from / count), from % count);
    const auto [address, alignment] = place_of_component(b, *load, index);
    b.CreateAlignedStore(value, address, alignment);
  }
  store.eraseFromParent();
  if (change->use_empty()) change->eraseFromParent();
}

// Those that are used; all of them if that cannot be told.
APInt used_components(const LoadInst& load) {
  const unsigned count = cast<FixedVectorType>(load.getType())->getNumElements();
  APInt used(count, 0);
  for (const Use& use : load.uses()) {
    const auto* index = isa<ExtractElementInst>(use.getUser())
                            ? dyn_cast<ConstantInt>(use.getUser()->getOperand(1))
                            : nullptr;
    const auto* shuffle = dyn_cast<ShuffleVectorInst>(use.getUser());
    if (!index && !shuffle) return APInt::getAllOnes(count);
    if (index) used.setBit(index->getZExtValue());
    for (const unsigned from : shuffle ? shuffle->getShuffleMask() : ArrayRef<int>()) {
      if (from / count == use.getOperandNo()) used.setBit(from % count);
    }
  }
  return used;
}

void narrow_load(LoadInst& load) {
  const APInt used = used_components(load);
  if (used.isAllOnes()) return;
  Builder b(&load);
  Value* whole = Constant::getNullValue(load.getType());
  for (unsigned index = 0; index < used.getBitWidth(); ++index) {
    if (!used[index]) continue;
    const auto [address, alignment] = place_of_component(b, load, index);
    whole = b.CreateInsertElement(
        whole, b.CreateAlignedLoad(load.getType()->getScalarType(), address, alignment), index);
  }
  replace(&load, whole);
}

}  // namespace

void narrow_to_components(Function& function) {
  for (StoreInst* store : all_of_type<StoreInst>(function)) narrow_store(*store);
  for (LoadInst* load : all_of_type<LoadInst>(function)) {
    if (is_shared_vector(load)) narrow_load(*load);
  }
}

}  // namespace gpumock::engine::ir
