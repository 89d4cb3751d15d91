// Atomics, fences, the heap, printf and assertions.
#include "engine/llvm/amdgpu/lowering.hpp"
#include "engine/llvm/amdgpu/newer_bitcode.hpp"
#include "engine/llvm/fences.hpp"

namespace gpumock::engine::ir::amdgpu {
namespace {

constexpr AtomicOrdering strongest = AtomicOrdering::SequentiallyConsistent;

// atomicInc() and atomicDec(), which wrap at their operand.
Lowering wrapping_count(bool counts_up) {
  return [counts_up](DeviceCall& call) {
    Builder& b = call.b;
    Value* one = ConstantInt::get(call.type(), 1);
    LoadInst* old = nullptr;
    call.repeat([&] {
      old = b.CreateLoad(call.type(), call[0]);
      old->setAtomic(strongest);
      Value* wraps = counts_up ? b.CreateICmpUGE(old, call[1]) : b.CreateICmpUGT(old, call[1]);
      if (!counts_up) wraps = b.CreateOr(wraps, b.CreateIsNull(old));
      Value* next = b.CreateSelect(wraps, counts_up ? Constant::getNullValue(call.type()) : call[1],
                                   counts_up ? b.CreateAdd(old, one) : b.CreateSub(old, one));
      return b.CreateNot(b.CreateExtractValue(
          b.CreateAtomicCmpXchg(call[0], old, next, None, strongest, strongest), 1));
    });
    return old;
  };
}

Lowering change_of_real(AtomicRMWInst::BinOp operation) {
  return [operation](DeviceCall& call) -> Value* {
    if (!call[1]->getType()->isFloatingPointTy())
      return call.built_in("an atomic on packed halves", call.type());
    return call.b.CreateAtomicRMW(operation, call[0], call[1], None, strongest);
  };
}

Lowering lies_in(const char* cast) {
  return [cast](DeviceCall& call) {
    return call.b.CreateIsNotNull(call.built_in(cast, call[0]->getType(), call[0]));
  };
}

Value* fail_assertion(DeviceCall& call) {
  call.built_in("__ptx___assertfail", call.b.getVoidTy(), {call[0], call[1], call[2], call[3]});
  return nullptr;
}

// The next call of a chain takes the result of this one first.
CallInst* next_in_chain(CallInst& call) {
  auto* next = call.hasOneUse() ? dyn_cast<CallInst>(call.user_back()) : nullptr;
  return next && next->getCalledOperand()->getName().startswith("__ockl_printf_append_") ? next
                                                                                         : nullptr;
}

void rejoin_chain(CallInst& first) {
  std::vector<CallInst*> chain{&first};
  SmallVector<Value*> arguments;
  while (CallInst* next = next_in_chain(*chain.back())) {
    const DeviceCall part(*chain.emplace_back(next));
    const bool is_text = next->getCalledOperand()->getName().endswith("string_n");
    for (unsigned index = 0; index < (is_text ? 1 : part.constant(1)); ++index)
      arguments.push_back(part[is_text ? 1 : 2 + index]);
  }
  if (arguments.empty()) return;
  DeviceCall last(*chain.back());
  Value* count = last.built_in("printf", last.b.getInt32Ty(), arguments);
  last.call.replaceAllUsesWith(last.b.CreateSExt(count, last.type()));
  for (CallInst* call : reverse(chain)) call->eraseFromParent();
}

enum class Reach : std::uint8_t { thread, wave, block, device, system };

Reach reach_of(LLVMContext& context, SyncScope::ID scope) {
  SmallVector<StringRef> names;
  context.getSyncScopeNames(names);
  const StringRef name = names[scope];
  return name.startswith("singlethread") ? Reach::thread
         : name.startswith("wavefront")  ? Reach::wave
         : name.startswith("workgroup")  ? Reach::block
         : name.startswith("agent")      ? Reach::device
                                         : Reach::system;
}

// Lanes run in step, so within a wave a fence is all that it takes to hand data over.
void emit_fence(Builder& b, Reach reach) {
  if (reach == Reach::wave) meet(b, {Point::Kind::barrier}, Meeting::active_lanes);
  if (reach >= Reach::block)
    b.CreateFence(AtomicOrdering::AcquireRelease,
                  b.getContext().getOrInsertSyncScopeID(reach == Reach::block ? group_scope : ""));
}

void note_reach(Builder& b, Reach reach) {
  if (reach == Reach::system)
    b.CreateCall(
        b.GetInsertBlock()->getModule()->getOrInsertFunction(system_scope_marker, b.getVoidTy()));
}

// Its third argument is one of OpenCL's scopes.
Value* library_fence(DeviceCall& call) {
  constexpr Reach reaches[] = {Reach::thread, Reach::block, Reach::device, Reach::system,
                               Reach::wave};
  const auto* scope = dyn_cast<ConstantInt>(call[2]);
  const Reach reach =
      scope && !scope->uge(std::size(reaches)) ? reaches[scope->getZExtValue()] : Reach::device;
  note_reach(call.b, reach);
  emit_fence(call.b, reach);
  return nullptr;
}

template <typename Access>
void lower_atomic(Access& access, AtomicOrdering ordering) {
  Builder b(&access);
  if (isReleaseOrStronger(ordering) && !isa<LoadInst>(access))
    mark_release(
        b, reach_of(b.getContext(), access.getSyncScopeID()) >= Reach::device ? "" : group_scope);
  access.setSyncScopeID(SyncScope::System);
  if constexpr (std::is_same_v<Access, AtomicCmpXchgInst>) {
    access.setSuccessOrdering(strongest);
    access.setFailureOrdering(strongest);
    access.setWeak(false);
  } else {
    access.setOrdering(strongest);
  }
}

// Older compilers call an intrinsic for it.
void call_wrapping_count(AtomicRMWInst& change) {
  Builder b(&change);
  Type* type = change.getType();
  const FunctionCallee count = change.getModule()->getOrInsertFunction(
      change.getOperation() == AtomicRMWInst::Add ? "gpumock.amdgpu.increment"
                                                  : "gpumock.amdgpu.decrement",
      type, change.getPointerOperand()->getType(), type);
  replace(&change, b.CreateCall(count, {change.getPointerOperand(), change.getValOperand()}));
}

}  // namespace

void lower_ordering(Function& function) {
  for (Instruction* instruction : all_of_type<Instruction>(function)) {
    if (!instruction->isAtomic()) continue;
    Builder b(instruction);
    const Reach reach = reach_of(b.getContext(), *getAtomicSyncScopeID(instruction));
    note_reach(b, reach);
    if (isa<FenceInst>(instruction)) {
      emit_fence(b, reach);
      instruction->eraseFromParent();
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(instruction)) {
      lower_atomic(*exchange, exchange->getSuccessOrdering());
    } else if (auto* change = dyn_cast<AtomicRMWInst>(instruction)) {
      lower_atomic(*change, change->getOrdering());
      if (Log2(change->getAlign()) == log2_of_wrapping_alignment) call_wrapping_count(*change);
    } else if (auto* store = dyn_cast<StoreInst>(instruction)) {
      lower_atomic(*store, store->getOrdering());
    } else if (auto* load = dyn_cast<LoadInst>(instruction)) {
      lower_atomic(*load, load->getOrdering());
    }
  }
}

void rejoin_printf(llvm::Module& module) {
  Function* begin = module.getFunction("__ockl_printf_begin");
  if (!begin) return;
  for (User* user : SmallVector<User*>(begin->users())) {
    if (auto* call = dyn_cast<CallInst>(user)) rejoin_chain(*call);
  }
}

void add_memory_functions(Lowerings& all) {
  all["llvm.amdgcn.atomic.inc"] = all["gpumock.amdgpu.increment"] = wrapping_count(true);
  all["llvm.amdgcn.atomic.dec"] = all["gpumock.amdgpu.decrement"] = wrapping_count(false);
  for (const std::string unit : {"ds.", "flat.atomic.", "global.atomic."}) {
    all["llvm.amdgcn." + unit + "fadd"] = change_of_real(AtomicRMWInst::FAdd);
    all["llvm.amdgcn." + unit + "fmin"] = change_of_real(AtomicRMWInst::FMin);
    all["llvm.amdgcn." + unit + "fmax"] = change_of_real(AtomicRMWInst::FMax);
  }
  all["__ockl_atomic_add_noret_f32"] = change_of_real(AtomicRMWInst::FAdd);
  all["llvm.amdgcn.is.shared"] = lies_in("__to_local");
  all["llvm.amdgcn.is.private"] = lies_in("__to_private");
  all["__ockl_dm_alloc"] = [](DeviceCall& call) {
    return call.built_in("__ptx_malloc", call.b.getInt64Ty(), call[0]);
  };
  all["__ockl_dm_dealloc"] = [](DeviceCall& call) {
    return call.built_in("__ptx_free", call.b.getVoidTy(), call[0]);
  };
  all["__atomic_work_item_fence"] = library_fence;
  all["__assert_fail"] = fail_assertion;
}

}  // namespace gpumock::engine::ir::amdgpu
