// Lanes that skip a part of a loop must not meet the others there an iteration later.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "engine/llvm/cuda_calls.hpp"
#include "engine/llvm/ptx/module_passes.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

constexpr const char* meet_function = "__ptx_meet";

bool gathers_active_lanes(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == meet_function &&
         cast<ConstantInt>(call->getArgOperand(1))
             ->equalsInt(static_cast<int>(Meeting::active_lanes));
}

// It lies behind all of the loop, since lanes at an earlier point go on first.
void add_last_meeting(Function& function, Loop& loop, LoopInfo& loops, DominatorTree& dominators,
                      const DebugLoc& place) {
  SmallVector<BasicBlock*> latches;
  loop.getLoopLatches(latches);
  BasicBlock* last = nullptr;
  for (BasicBlock& block : function) last = loop.contains(&block) ? &block : last;
  BasicBlock* latch = SplitBlockPredecessors(loop.getHeader(), latches, "", &dominators, &loops);
  latch->moveAfter(last);
  Builder b(latch->getTerminator());
  b.SetCurrentDebugLocation(place);
  SmallVector<Value*> arguments(5, b.getInt64(0));
  arguments[0] = b.getInt64(static_cast<int>(Point::Kind::barrier));
  arguments[1] = b.getInt64(static_cast<int>(Meeting::active_lanes));
  b.CreateCall(FunctionType::get(b.getVoidTy(), SmallVector<Type*>(5, b.getInt64Ty()), false),
               function.getParent()->getFunction(meet_function), arguments);
}

}  // namespace

void converge_after_iterations(Function& function) {
  std::vector<Instruction*> meetings = all_of_type<Instruction>(function);
  std::erase_if(meetings, [](const Instruction* one) { return !gathers_active_lanes(*one); });
  if (meetings.empty()) return;
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  const auto outer_first = loops.getLoopsInPreorder();
  for (Loop* loop : reverse(outer_first)) {
    const auto inside =
        find_if(meetings, [&](const Instruction* one) { return loop->contains(one); });
    if (inside != meetings.end())
      add_last_meeting(function, *loop, loops, dominators, (*inside)->getDebugLoc());
  }
}

}  // namespace gpumock::engine::ir::ptx
