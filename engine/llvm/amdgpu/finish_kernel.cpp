#include <llvm/Analysis/ValueTracking.h>

#include "engine/llvm/amdgpu/lowering.hpp"
#include "engine/llvm/amdgpu/translate.hpp"
#include "engine/llvm/fences.hpp"
#include "engine/llvm/ptx/module_passes.hpp"

namespace gpumock::engine::ir::amdgpu {
namespace {

constexpr std::uint64_t least_clock_step = 64;
constexpr std::uint64_t greatest_clock_step = 1 << 24;
constexpr unsigned clock_growth_shift = 6;

// Each thread has a clock of its own, which only its readings advance, so that runs repeat. Its
// steps grow, so that a loop that waits for it soon ends.
void count_clock_readings(Function& function, const Function& marker) {
  Builder b(&function.getEntryBlock().front());
  Value* clock = nullptr;
  for (CallInst* call : all_of_type<CallInst>(function)) {
    if (call->getCalledOperand() != &marker) continue;
    if (!clock) b.CreateStore(b.getInt64(0), clock = b.CreateAlloca(b.getInt64Ty()));
    b.SetInsertPoint(call);
    Value* before = b.CreateLoad(b.getInt64Ty(), clock);
    Value* step = b.CreateBinaryIntrinsic(
        Intrinsic::umin,
        b.CreateAdd(b.CreateLShr(before, clock_growth_shift), b.getInt64(least_clock_step)),
        b.getInt64(greatest_clock_step));
    Value* now = b.CreateAdd(before, step);
    b.CreateStore(now, clock);
    replace(call, now);
  }
}

bool may_be_shared(const KernelFunction& kernel, const Value* pointer) {
  SmallVector<const Value*> origins;
  getUnderlyingObjects(pointer, origins, nullptr, /*MaxLookup=*/0);
  return any_of(origins, [&](const Value* origin) {
    return kernel.is(origin, Marker::object)
               ? kernel.space_of(number_in(*cast<CallInst>(origin))) == Space::local
               : !isa<AllocaInst>(origin);
  });
}

// Code that passes values through volatile shared memory relies on the lanes running in step.
void keep_lanes_in_step(const KernelFunction& kernel) {
  if (kernel.plan.local_bytes == 0) return;
  for (StoreInst* store : all_of_type<StoreInst>(*kernel.function)) {
    if (!store->isVolatile() || !may_be_shared(kernel, store->getPointerOperand())) continue;
    Builder b(store);
    meet(b, {Point::Kind::barrier}, Meeting::active_lanes);
    b.SetInsertPoint(store->getParent(), std::next(store->getIterator()));
    meet(b, {Point::Kind::barrier}, Meeting::active_lanes);
  }
}

// The module has other kernels too, so this could not be said of it before.
void find_system_scope(Function& function) {
  for (CallInst* call : all_of_type<CallInst>(function)) {
    if (call->getCalledOperand()->getName() != system_scope_marker) continue;
    Builder b(call);
    mark_system_scope(b);
    call->eraseFromParent();
  }
}

}  // namespace

void finish_kernel(KernelFunction& kernel) {
  const Function* clock = kernel.module.getFunction(clock_marker);
  if (!clock) return;
  count_clock_readings(*kernel.function, *clock);
  find_system_scope(*kernel.function);
  keep_lanes_in_step(kernel);
  ptx::converge_after_iterations(*kernel.function);
}

}  // namespace gpumock::engine::ir::amdgpu
