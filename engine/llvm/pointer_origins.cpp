// An address in PTX is an integer. This finds the variable or argument that it was computed from,
// and makes it an offset from that, as it is in the other languages.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "engine/llvm/cuda_calls.hpp"
#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

// What is known of an integer. Only one that is `derived` is checked against an object; the others
// are looked up by their address. So a doubt costs time, and never gives a false alarm.
struct Origin {
  enum class Kind : std::uint8_t {
    unseen,  // or null, which may stand for any pointer
    number,
    loaded,   // a number, or an address of its own
    derived,  // the root's address and an offset
    mixed     // such as the difference of two addresses
  };

  Kind kind = Kind::unseen;
  Value* root = nullptr;

  bool operator==(const Origin&) const = default;
};

using OriginKind = Origin::Kind;

Origin either(const Origin& a, const Origin& b) {
  if (a == b || b.kind == OriginKind::unseen) return a;
  if (a.kind == OriginKind::unseen) return b;
  return {std::max(a.kind, b.kind) == OriginKind::loaded ? OriginKind::loaded : OriginKind::mixed};
}

Origin sum_of(const Origin& a, const Origin& b) {
  if (a.kind == b.kind && a.kind == OriginKind::derived) return {OriginKind::mixed};
  return a.kind > b.kind ? a : b;
}

// An offset from a root, with its constant part apart.
struct Offset {
  Value* variable = nullptr;
  std::int64_t constant = 0;
};

class PointerFinder {
 public:
  explicit PointerFinder(KernelFunction& kernel) : kernel_(kernel), function_(*kernel.function) {}

  void rewrite() {
    read_parameters();
    for (CallInst* call : calls_named(global_marker)) {
      note_pointer_parameter(call->getArgOperand(0));
      replace(call, call->getArgOperand(0));
    }
    for (CallInst* call : calls_named(address_marker)) make_root(*call);
    find_origins();
    for (IntToPtrInst* cast : all_of_type<IntToPtrInst>(function_)) rewrite(*cast);
    read_parameters();
    copy_parameters();
  }

 private:
  struct Root {
    Value* pointer;
    Value* address;  // as the kernel computes with it
    bool is_shared = false;
  };

  std::vector<CallInst*> calls_named(StringRef name) const {
    std::vector<CallInst*> calls = all_of_type<CallInst>(function_);
    const Function* callee = kernel_.module.getFunction(name);
    std::erase_if(calls, [&](const CallInst* call) { return call->getCalledOperand() != callee; });
    return calls;
  }

  std::optional<std::uint32_t> parameter_object(const Value* pointer) const {
    const auto* call = dyn_cast<CallInst>(pointer);
    if (!call || call->getCalledOperand()->getName() != parameter_marker) return std::nullopt;
    return number_in(*call) + 1;
  }

  Value* arguments(Builder& b) const {
    return kernel_.load_state(b, b.getPtrTy(), offsetof(abi::State, arguments));
  }

  // Those at constant offsets, which most are.
  void read_parameters() {
    const DataLayout& layout = kernel_.module.getDataLayout();
    for (LoadInst* load : all_of_type<LoadInst>(function_)) {
      APInt offset(64, 0);
      const auto number = parameter_object(
          load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true));
      if (!number) continue;
      const MemoryObject& slot = kernel_.plan.objects[*number];
      if (!core::fits_within(offset.getZExtValue(), layout.getTypeStoreSize(load->getType()),
                             slot.size))
        continue;
      Builder b(load);
      Value* value = kernel_.load_constant(b, load->getType(), arguments(b),
                                           slot.offset + offset.getZExtValue());
      if (slot.size == sizeof(void*) && load->getType()->isIntegerTy(64))
        word_parameters_[value] = *number;
      replace(load, value);
    }
  }

  // The others are read from a copy, which has the checks of a private variable.
  void copy_parameters() {
    for (CallInst* call : calls_named(parameter_marker)) {
      const MemoryObject& slot = kernel_.plan.objects[*parameter_object(call)];
      Builder first(&*function_.getEntryBlock().getFirstInsertionPt());
      AllocaInst* copy =
          first.CreateAlloca(ArrayType::get(first.getInt8Ty(), slot.size), nullptr, slot.name);
      copy->setAlignment(Align(128));
      Builder b(call);
      b.CreateMemCpy(copy, Align(1),
                     b.CreateConstInBoundsGEP1_64(b.getInt8Ty(), arguments(b), slot.offset),
                     Align(1), slot.size)
          ->setMetadata(LLVMContext::MD_tbaa, kernel_.any_kernel_data());
      replace(call, copy);
    }
  }

  void note_pointer_parameter(Value* value) {
    const auto parameter = word_parameters_.find(value);
    if (parameter == word_parameters_.end()) return;
    const std::uint32_t number = parameter->second;
    if (!pointer_parameters_.insert(number).second) return;
    Builder b(&*function_.getEntryBlock().getFirstInsertionPt());
    Value* pointer = b.CreateCall(&kernel_.marker(Marker::object), b.getInt32(number));
    roots_[pointer] = {pointer, b.CreatePtrToInt(pointer, b.getInt64Ty())};
    for (const auto& [load, its_number] : word_parameters_) {
      if (its_number == number) starts_[load] = pointer;
    }
  }

  void make_root(CallInst& call) {
    Value* pointer = call.getArgOperand(0)->stripPointerCasts();
    const bool is_object = kernel_.is(pointer, Marker::object);
    const std::uint32_t number = is_object ? number_in(*cast<CallInst>(pointer)) : unknown_object;
    const bool is_shared = is_object && kernel_.space_of(number) == Space::local;
    const auto address_at = [&](Instruction* place) -> Instruction* {
      Type* type = call.getType();
      if (!is_shared) return new PtrToIntInst(pointer, type, "", place);
      // As an instruction, by which its uses can be told from those of other constants.
      return new FreezeInst(
          ConstantInt::get(type, abi::first_shared_address + kernel_.plan.objects[number].offset),
          "", place);
    };
    Instruction* address = address_at(&call);
    if (is_object || isa<AllocaInst>(pointer) || parameter_object(pointer)) {
      starts_[address] = pointer;
      if (roots_.count(pointer) == 0)
        roots_[pointer] = {pointer, address_at(cast<Instruction>(pointer)->getNextNode()),
                           is_shared};
    }
    replace(&call, address);
  }

  Origin origin_of(const Value* value) const {
    if (const auto* constant = dyn_cast<Constant>(value))
      return {constant->isNullValue() ? OriginKind::unseen : OriginKind::number};
    return origins_.lookup(value);
  }

  Origin derive(const Instruction& instruction) const {
    using namespace PatternMatch;
    if (Value* root = starts_.lookup(&instruction)) return {OriginKind::derived, root};
    const auto operand = [&](unsigned index) { return origin_of(instruction.getOperand(index)); };
    const auto unless_addresses = [&](OriginKind plain) -> Origin {
      return {
          any_of(instruction.operand_values(),
                 [&](const Value* value) { return origin_of(value).kind == OriginKind::derived; })
              ? OriginKind::mixed
              : plain};
    };
    const APInt* constant = nullptr;
    const bool has_constant =
        instruction.isBinaryOp() && match(instruction.getOperand(1), m_APInt(constant));
    switch (instruction.getOpcode()) {
      case Instruction::PHI:
      case Instruction::Select: {
        Origin all;
        for (const Value* value :
             drop_begin(instruction.operand_values(), isa<SelectInst>(instruction) ? 1 : 0))
          all = either(all, origin_of(value));
        return all;
      }
      case Instruction::Add:
        return sum_of(operand(0), operand(1));
      case Instruction::Sub:
        return operand(1).kind <= OriginKind::number ? sum_of(operand(0), operand(1))
                                                     : Origin{OriginKind::mixed};
      // These two align an address, or add to one that is aligned.
      case Instruction::And:
        return has_constant && constant->isNegative() ? operand(0)
                                                      : unless_addresses(OriginKind::loaded);
      case Instruction::Or:
        return has_constant ? operand(0) : unless_addresses(OriginKind::loaded);
      case Instruction::Xor:
        return operand(0).kind > OriginKind::number || operand(1).kind > OriginKind::number
                   ? Origin{OriginKind::mixed}
                   : Origin{OriginKind::number};
      case Instruction::Trunc:
      case Instruction::ZExt:
        if (operand(0).kind != OriginKind::derived)
          return isa<ZExtInst>(instruction) && operand(0).kind == OriginKind::loaded
                     ? Origin{OriginKind::number}
                     : operand(0);
        return roots_.lookup(operand(0).root).is_shared &&
                       instruction.getType()->getIntegerBitWidth() >= 32
                   ? operand(0)
                   : Origin{OriginKind::mixed};
      case Instruction::Mul:
        if (has_constant && constant->isAllOnes()) return {OriginKind::mixed};
        [[fallthrough]];
      case Instruction::Shl:
      case Instruction::SExt:
        return unless_addresses(OriginKind::number);
      default:
        return unless_addresses(OriginKind::loaded);
    }
  }

  void find_origins() {
    const ReversePostOrderTraversal<Function*> order(&function_);
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (BasicBlock* block : order) {
        for (const Instruction& instruction : *block) {
          if (!instruction.getType()->isIntegerTy()) continue;
          const Origin now = either(origin_of(&instruction), derive(instruction));
          has_changed = std::exchange(origins_[&instruction], now) != now || has_changed;
        }
      }
    }
  }

  static Value* whole(Builder& b, const Offset& offset, Type* type) {
    Value* constant = ConstantInt::get(type, offset.constant, true);
    return !offset.variable       ? constant
           : offset.constant == 0 ? offset.variable
                                  : b.CreateAdd(offset.variable, constant);
  }

  // Computed as the address is, so that LLVM sees how it goes on from one iteration to the next.
  Offset offset_of(Value* value, const Root& root, Instruction* user) {
    const bool is_derived = origin_of(value).kind == OriginKind::derived;
    auto* instruction = dyn_cast<Instruction>(value);
    if (is_derived && starts_.count(value) != 0) return {};
    if (const auto known = offsets_.find(value); is_derived && known != offsets_.end())
      return known->second;
    if (auto* choice = dyn_cast<PHINode>(value); choice && is_derived) {
      PHINode* twin = PHINode::Create(value->getType(), choice->getNumIncomingValues(), "", choice);
      offsets_[value] = {twin};
      for (BasicBlock* from : choice->blocks()) {
        const int earlier = twin->getBasicBlockIndex(from);
        const Offset offset = earlier >= 0 ? Offset{twin->getIncomingValue(earlier)}
                                           : offset_of(choice->getIncomingValueForBlock(from), root,
                                                       from->getTerminator());
        Builder b(from->getTerminator());
        twin->addIncoming(whole(b, offset, value->getType()), from);
      }
      return {twin};
    }
    Builder b(is_derived ? instruction->getNextNode() : user);
    const auto by_subtraction = [&] {
      return Offset{b.CreateSub(value, b.CreateTrunc(root.address, value->getType()))};
    };
    if (!is_derived) return by_subtraction();
    const Offset offset = follow(b, *instruction, root).value_or(Offset{value});
    return offsets_[value] = offset.variable == value ? by_subtraction() : offset;
  }

  std::optional<Offset> follow(Builder& b, Instruction& step, const Root& root) {
    Type* type = step.getType();
    const auto of = [&](unsigned index) { return offset_of(step.getOperand(index), root, &step); };
    if (isa<SelectInst>(step)) {
      Value* first = whole(b, of(1), type);
      return Offset{b.CreateSelect(step.getOperand(0), first, whole(b, of(2), type))};
    }
    if (isa<CastInst>(step)) {
      const Offset from = of(0);
      if (isa<TruncInst>(step))
        return Offset{from.variable ? b.CreateTrunc(from.variable, type) : nullptr,
                      static_cast<std::int32_t>(from.constant)};
      return from.variable
                 ? Offset{b.CreateSExt(whole(b, from, step.getOperand(0)->getType()), type)}
                 : from;
    }
    if (step.getOpcode() != Instruction::Add) return std::nullopt;
    const unsigned side = origin_of(step.getOperand(0)).kind == OriginKind::derived ? 0 : 1;
    Offset offset = of(side);
    Value* added = step.getOperand(1 - side);
    if (const auto* constant = dyn_cast<ConstantInt>(added))
      return Offset{offset.variable,
                    static_cast<std::int64_t>(
                        offset.constant + static_cast<std::uint64_t>(constant->getSExtValue()))};
    return Offset{offset.variable ? b.CreateAdd(offset.variable, added) : added, offset.constant};
  }

  void rewrite(IntToPtrInst& cast) {
    const Origin origin = origin_of(cast.getOperand(0));
    if (origin.kind != OriginKind::derived) return;
    const Root root = roots_.lookup(origin.root);
    Offset offset = offset_of(cast.getOperand(0), root, &cast);
    if (root.is_shared)
      offset.constant = static_cast<std::int64_t>(offset.constant - abi::shared_window);
    Builder b(&cast);
    replace(&cast, b.CreateGEP(b.getInt8Ty(), root.pointer, whole(b, offset, b.getInt64Ty())));
  }

  KernelFunction& kernel_;
  Function& function_;
  MapVector<const Value*, std::uint32_t> word_parameters_;  // each load, with its object
  DenseSet<std::uint32_t> pointer_parameters_;
  DenseMap<const Value*, Root> roots_;     // by their pointers
  DenseMap<const Value*, Value*> starts_;  // the root whose address it is
  DenseMap<const Value*, Origin> origins_;
  DenseMap<const Value*, Offset> offsets_;
};

}  // namespace

void find_pointer_origins(KernelFunction& kernel, Optimiser& optimiser) {
  if (!kernel.module.getFunction(address_marker)) return;
  optimiser.run(*kernel.function, "simplifycfg,sroa");
  optimiser.forget();
  replace_undefined_values(*kernel.function);
  PointerFinder(kernel).rewrite();
  optimiser.run(*kernel.function, "instsimplify,adce");
}

}  // namespace gpumock::engine::ir
