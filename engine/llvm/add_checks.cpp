// Each access is checked against the object that its pointer came from, where that can be told.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "engine/llvm/accesses.hpp"
#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

// Follows a pointer back through offsets, casts and choices, and builds a value beside each step.
class Twins {
 public:
  using Start = std::function<Value*(Builder&, Value*)>;

  Twins(Type* type, bool follows_offsets, Start start)
      : type_(type), follows_offsets_(follows_offsets), start_(std::move(start)) {}

  Value* of(Value* pointer) {
    if (const auto known = twins_.find(pointer); known != twins_.end()) return known->second;
    auto* instruction = dyn_cast<Instruction>(pointer);
    Builder b(pointer->getContext());
    if (!instruction) return start_(b, pointer);
    if (auto* choice = dyn_cast<PHINode>(pointer)) {
      PHINode* twin = PHINode::Create(type_, choice->getNumIncomingValues(), "", choice);
      twins_[pointer] = twin;
      for (const Use& incoming : choice->incoming_values())
        twin->addIncoming(of(incoming), choice->getIncomingBlock(incoming));
      return twin;
    }
    b.SetInsertPoint(instruction->getNextNode());
    Value* twin = build(b, *instruction);
    return twins_[pointer] = twin;
  }

 private:
  Value* build(Builder& b, Instruction& step) {
    if (isa<AddrSpaceCastInst, BitCastInst>(step) && step.getOperand(0)->getType()->isPointerTy())
      return of(step.getOperand(0));
    if (auto* choice = dyn_cast<SelectInst>(&step)) {
      Value* first = of(choice->getTrueValue());
      return b.CreateSelect(choice->getCondition(), first, of(choice->getFalseValue()));
    }
    auto* offset = dyn_cast<GetElementPtrInst>(&step);
    if (!offset) return start_(b, &step);
    Value* base = of(offset->getPointerOperand());
    return follows_offsets_ ? b.CreateGEP(offset->getSourceElementType(), base,
                                          SmallVector<Value*>(offset->indices()))
                            : base;
  }

  Type* type_;
  bool follows_offsets_;
  Start start_;
  DenseMap<Value*, Value*> twins_;
};

Value* without_address_space(Builder& b, Value* pointer) {
  return b.CreatePointerBitCastOrAddrSpaceCast(pointer, b.getPtrTy());
}

class CheckAdder {
 public:
  explicit CheckAdder(KernelFunction& kernel)
      : kernel_(kernel),
        flat_(PointerType::get(kernel.module.getContext(), 0), true, without_address_space),
        starts_(PointerType::get(kernel.module.getContext(), 0), false, without_address_space),
        numbers_(Type::getInt32Ty(kernel.module.getContext()), false,
                 [&kernel](Builder& b, Value* pointer) {
                   if (const auto* variable = dyn_cast<AllocaInst>(pointer))
                     return b.getInt32(describe_private_variable(*variable).second);
                   return b.getInt32(kernel.is(pointer, Marker::object)
                                         ? number_in(*cast<CallInst>(pointer))
                                         : unknown_object);
                 }) {}

  void add_check(const MemoryAccess& access) {
    Builder b(access.instruction);
    Site site{.kind = Site::Kind::access,
              .access = access.kind,
              .alignment = static_cast<std::uint32_t>(access.alignment.value())};
    const auto [base, tag] = trace(*access.pointer, site);
    Value* object =
        site.space == Space::unknown
            ? b.getInt32(unknown_object)
            : numbers_.of(base && !isa<PHINode, SelectInst>(base) ? base : access.pointer->get());
    Value* address = flat_.of(*access.pointer);
    Value* bytes = b.CreateZExtOrTrunc(access.bytes, b.getInt64Ty());
    Value* checked =
        b.CreateCall(&kernel_.marker(Marker::checked),
                     {address, bytes, base ? base : ConstantPointerNull::get(b.getPtrTy()), object,
                      b.getInt32(kernel_.add_site(b, site)), kernel_.local_id(b, linear_axis)});
    access.pointer->set(
        isa<MemIntrinsic>(access.instruction)
            ? b.CreatePointerBitCastOrAddrSpaceCast(checked, access.pointer->get()->getType())
            : checked);
    access.instruction->setMetadata(LLVMContext::MD_tbaa, isa<MemTransferInst>(access.instruction)
                                                              ? kernel_.any_kernel_data()
                                                              : tag);
    adapt(access, site.space);
  }

 private:
  // Returns the object if there is only one, and the tag of the access.
  std::pair<Value*, MDNode*> trace(Value* pointer, Site& site) {
    SmallVector<const Value*> origins;
    getUnderlyingObjects(pointer, origins, nullptr, /*MaxLookup=*/0);
    erase_if(origins, [](const Value* origin) { return isa<ConstantPointerNull>(origin); });
    Value* only = origins.size() == 1 ? const_cast<Value*>(origins[0]) : nullptr;
    if (!origins.empty() &&
        all_of(origins, [](const Value* origin) { return isa<AllocaInst>(origin); })) {
      site.space = Space::private_variable;
      if (only)
        std::tie(site.variable, site.variable_size) =
            describe_private_variable(*cast<AllocaInst>(only));
      return {only ? only : starts_.of(pointer), kernel_.tag("private", true)};
    }
    if (origins.empty() ||
        !all_of(origins, [&](const Value* origin) { return kernel_.is(origin, Marker::object); })) {
      kernel_.plan.has_stray_pointers = true;
      return {nullptr, kernel_.any_kernel_data()};
    }
    std::uint32_t number = unknown_object;
    for (const Value* origin : origins) {
      number = number_in(*cast<CallInst>(origin));
      site.space = origin == origins[0] || site.space == kernel_.space_of(number)
                       ? kernel_.space_of(number)
                       : Space::global;
    }
    if (!only) return {nullptr, kernel_.any_kernel_data()};
    if (number >= kernel_.first_local_variable())
      site.variable_size = kernel_.plan.objects[number].size;
    return {only,
            kernel_.tag(site.space == Space::local ? "local " + std::to_string(number) : "global",
                        true)};
  }

  // The processor must not rely on more alignment than is checked.
  void adapt(const MemoryAccess& access, Space space) {
    Instruction* instruction = access.instruction;
    const bool is_shared = space == Space::global || space == Space::unknown;
    if (auto* load = dyn_cast<LoadInst>(instruction)) load->setAlignment(access.alignment);
    if (auto* store = dyn_cast<StoreInst>(instruction)) store->setAlignment(access.alignment);
    if (auto* block = dyn_cast<MemIntrinsic>(instruction)) block->setDestAlignment(Align(1));
    if (auto* copy = dyn_cast<MemTransferInst>(instruction)) copy->setSourceAlignment(Align(1));
    if (!is_shared || !instruction->isAtomic()) return;
    // Changes of one kind whose results nobody reads give the same in any order.
    const auto* change = dyn_cast<AtomicRMWInst>(instruction);
    const bool commutes = change && change->use_empty() && !change->isFloatingPointOperation() &&
                          change->getOperation() != AtomicRMWInst::Xchg &&
                          change->getOperation() != AtomicRMWInst::Nand;
    const std::pair kind{commutes ? change->getOperation() : AtomicRMWInst::BAD_BINOP,
                         access.bytes};
    if (!commutes || atomic_kind_.value_or(kind) != kind) kernel_.plan.is_order_free = false;
    atomic_kind_ = kind;
  }

  KernelFunction& kernel_;
  Twins flat_;  // with no address space, which LLVM's analyses do not see through
  Twins starts_;
  Twins numbers_;
  std::optional<std::pair<AtomicRMWInst::BinOp, Value*>> atomic_kind_;
};

}  // namespace

void add_checks(KernelFunction& kernel) {
  CheckAdder adder(kernel);
  for (const MemoryAccess& access : unchecked_accesses(*kernel.function)) adder.add_check(access);
}

void weaken_group_atomics(KernelFunction& kernel) {
  for (CallInst* call : kernel.calls_of(Marker::checked)) {
    const Space space = kernel.plan.sites[Check{call}.site()].space;
    if (space != Space::local && space != Space::private_variable) continue;
    for (User* user : SmallVector<User*>(call->users())) {
      if (auto* change = dyn_cast<AtomicRMWInst>(user)) {
        lowerAtomicRMWInst(change);
      } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(user)) {
        lowerAtomicCmpXchgInst(exchange);
      } else if (auto* store = dyn_cast<StoreInst>(user)) {
        store->setAtomic(AtomicOrdering::NotAtomic);
      }
    }
    for (User* user : call->users()) {
      if (isa<LoadInst, StoreInst>(user) &&
          !cast<Instruction>(user)->hasMetadata(LLVMContext::MD_tbaa))
        cast<Instruction>(user)->setMetadata(LLVMContext::MD_tbaa, kernel.any_kernel_data());
    }
  }
}

}  // namespace gpumock::engine::ir
