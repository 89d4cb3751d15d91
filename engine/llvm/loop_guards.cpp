// No loop may keep other work-items from running, or the process from being interrupted.
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "engine/llvm/fences.hpp"
#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

// What some values of a loop are computed from, in this iteration and in earlier ones.
struct Slice {
  Slice(const KernelFunction& kernel, const Loop& loop, SmallVector<Value*> pending) {
    SmallPtrSet<const Value*, 16> seen;
    while (!pending.empty()) {
      auto* instruction = dyn_cast<Instruction>(pending.pop_back_val());
      if (!instruction || !loop.contains(instruction) || !seen.insert(instruction).second) continue;
      if (auto* choice = dyn_cast<PHINode>(instruction);
          choice && choice->getParent() == loop.getHeader()) {
        carried.push_back(choice);
      } else if (choice) {
        has_choices = true;
      } else if (instruction->mayReadFromMemory() &&
                 !instruction->hasMetadata(LLVMContext::MD_invariant_load) &&
                 !kernel.is(instruction, Marker::checked)) {
        reads_memory = true;
      }
      append_range(pending, instruction->operand_values());
    }
  }

  SmallVector<PHINode*> carried;
  bool has_choices = false;  // it depends on the way taken through the loop
  bool reads_memory = false;
};

SmallVector<Value*> conditions_of(ArrayRef<BasicBlock*> blocks) {
  SmallVector<Value*> conditions;
  for (BasicBlock* block : blocks) {
    if (block->getTerminator()->getNumSuccessors() > 1)
      conditions.push_back(block->getTerminator()->getOperand(0));
  }
  return conditions;
}

template <typename Predicate>
bool has_instruction(const Loop& loop, Predicate predicate) {
  return any_of(loop.blocks(), [&](BasicBlock* block) { return any_of(*block, predicate); });
}

// Whether it reads memory in a way that is meant to see another's write.
bool polls(const KernelFunction& kernel, const Loop& loop, const Instruction& instruction) {
  if (isa<FenceInst>(instruction)) return is_real_fence(instruction);
  // A weak exchange is gpumock's own way to make one atomic change.
  if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
      exchange && exchange->isWeak() && loop.getHeader() == exchange->getParent())
    return false;
  if (instruction.use_empty() || !(instruction.isAtomic() || instruction.isVolatile()))
    return false;
  auto* pointer = dyn_cast<CallInst>(instruction.getOperand(0));
  return !pointer || !kernel.is(pointer, Marker::checked) ||
         kernel.plan.sites[Check{pointer}.site()].space != Space::private_variable;
}

// A builder for the way back to the header, at the loop's place in the source.
void enter_back_edge(Builder& b, BasicBlock* latch, BasicBlock* header, const DebugLoc& place) {
  BasicBlock* edge = latch->getTerminator()->getNumSuccessors() == 1
                         ? latch
                         : SplitBlockPredecessors(header, latch, "");
  b.SetInsertPoint(edge->getTerminator());
  b.SetCurrentDebugLocation(place);
}

DebugLoc place_of(const Loop& loop) {
  const DebugLoc start = loop.getStartLoc();
  return loop.getLoopID() && start ? start : loop.getHeader()->getTerminator()->getDebugLoc();
}

void enter_rare_branch(Builder& b, Value* condition) {
  const DebugLoc place = b.getCurrentDebugLocation();
  b.SetInsertPoint(
      SplitBlockAndInsertIfThen(condition, &*b.GetInsertPoint(), false,
                                MDBuilder(b.getContext()).createBranchWeights(1, 100'000)));
  b.SetCurrentDebugLocation(place);
}

bool always_changes(const PHINode& value, const BasicBlock* latch) {
  const auto* next = dyn_cast<Instruction>(value.getIncomingValueForBlock(latch));
  if (!next || !(next->getOpcode() == Instruction::Add || next->getOpcode() == Instruction::Sub ||
                 isa<GetElementPtrInst>(next)))
    return false;
  const auto* step = dyn_cast<ConstantInt>(next->getOperand(1));
  return next->getOperand(0) == &value && step && !step->isZero();
}

// The values that decide a loop's course, if it is worth watching that they change.
std::optional<SmallVector<PHINode*>> deciding_values(const KernelFunction& kernel,
                                                     const Loop& loop) {
  const BasicBlock* latch = loop.getLoopLatch();
  const Slice slice(kernel, loop, conditions_of(loop.getBlocks()));
  const auto changes_memory = [&](const Instruction& instruction) {
    return instruction.mayWriteToMemory() && !kernel.is(&instruction, Marker::checked);
  };
  const auto is_no_use = [&](const PHINode* value) {
    return always_changes(*value, latch) || value->getType()->isAggregateType() ||
           (value->getType()->isVectorTy() && value->getType()->isPtrOrPtrVectorTy());
  };
  if (!latch || any_of(slice.carried, is_no_use) ||
      (slice.reads_memory && has_instruction(loop, changes_memory)))
    return std::nullopt;
  return slice.carried;
}

Value* are_unchanged(Builder& b, ArrayRef<PHINode*> values, ArrayRef<Value*> next) {
  Value* all = b.getTrue();
  for (const auto [value, its_next] : zip(values, next)) {
    Type* bits = value->getType()->isPointerTy()
                     ? value->getType()
                     : b.getIntNTy(value->getType()->getPrimitiveSizeInBits());
    Value* before = b.CreateBitCast(value, bits);
    all = b.CreateAnd(b.CreateICmpEQ(before, b.CreateBitCast(its_next, bits)), all);
  }
  return all;
}

}  // namespace

void guard_waits(KernelFunction& kernel, Optimiser& optimiser) {
  struct Guard {
    BasicBlock* latch;
    BasicBlock* header;
    DebugLoc place;
    bool is_endless;
  };
  std::vector<Guard> guards;
  const DominatorTree& dominators = optimiser.analysis<DominatorTreeAnalysis>(*kernel.function);
  for (const Loop* loop : optimiser.analysis<LoopAnalysis>(*kernel.function).getLoopsInPreorder()) {
    SmallVector<BasicBlock*> exits;
    SmallVector<BasicBlock*> latches;
    loop->getExitingBlocks(exits);
    loop->getLoopLatches(latches);
    const Slice slice(kernel, *loop, conditions_of(exits));
    const bool is_open = slice.reads_memory || slice.has_choices;
    const bool is_polling = is_open && has_instruction(*loop, [&](const Instruction& instruction) {
                              return polls(kernel, *loop, instruction);
                            });
    for (BasicBlock* latch : SetVector<BasicBlock*>(latches.begin(), latches.end())) {
      // Each way out has been tried, and will give the same answer again.
      const bool is_endless =
          !is_open && slice.carried.empty() &&
          all_of(exits, [&](BasicBlock* exit) { return dominators.dominates(exit, latch); });
      if (is_endless || is_polling)
        guards.push_back({latch, loop->getHeader(), place_of(*loop), is_endless});
    }
  }
  optimiser.forget();
  for (const auto& [latch, header, place, is_endless] : guards) {
    Builder b(header->getContext());
    enter_back_edge(b, latch, header, place);
    if (is_endless) {
      kernel.stop(b, Site::Kind::endless_loop);
      continue;
    }
    kernel.suspend(b, {.kind = Point::Kind::yield});
    kernel.plan.may_wait = true;
    kernel.plan.is_order_free = false;
  }
}

void stop_stalled_loops(KernelFunction& kernel, Optimiser& optimiser) {
  struct Watched {
    BasicBlock* latch;
    BasicBlock* header;
    DebugLoc place;
    SmallVector<PHINode*> values;
  };
  std::vector<Watched> watched;
  for (const Loop* loop : optimiser.analysis<LoopAnalysis>(*kernel.function).getLoopsInPreorder()) {
    if (auto values = deciding_values(kernel, *loop))
      watched.push_back(
          {loop->getLoopLatch(), loop->getHeader(), place_of(*loop), std::move(*values)});
  }
  optimiser.forget();
  for (const auto& [latch, header, place, values] : watched) {
    SmallVector<Value*> next;
    for (const PHINode* value : values) next.push_back(value->getIncomingValueForBlock(latch));
    Builder b(header->getContext());
    b.SetInsertPoint(latch->getTerminator());
    b.SetCurrentDebugLocation(place);
    Value* is_stalled = are_unchanged(b, values, next);
    auto* branch = dyn_cast<BranchInst>(latch->getTerminator());
    if (!branch) continue;
    if (branch->isConditional())
      is_stalled = b.CreateAnd(is_stalled, branch->getSuccessor(0) == header
                                               ? branch->getCondition()
                                               : b.CreateNot(branch->getCondition()));
    Value* site = b.getInt32(kernel.add_site(b, {Site::Kind::endless_loop}));
    b.CreateCall(&kernel.marker(Marker::stalled),
                 {is_stalled, site, kernel.local_id(b, linear_axis)});
  }
}

void guard_loops(KernelFunction& kernel, Optimiser& optimiser) {
  Function& function = *kernel.function;
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(function, back_edges);
  SetVector<BasicBlock*> headers;
  for (const auto& [latch, header] : back_edges) {
    const Loop* loop = kernel.request.optimises
                           ? optimiser.analysis<LoopAnalysis>(function).getLoopFor(header)
                           : nullptr;
    const bool is_innermost = loop && loop->getHeader() == header && loop->isInnermost();
    const unsigned most =
        is_innermost
            ? optimiser.analysis<ScalarEvolutionAnalysis>(function).getSmallConstantMaxTripCount(
                  loop)
            : 0;
    if (most == 0 || most > longest_unguarded_loop) headers.insert(const_cast<BasicBlock*>(header));
  }
  optimiser.forget();

  Builder b(&*function.getEntryBlock().getFirstInsertionPt());
  AllocaInst* fuel = b.CreateAlloca(b.getInt64Ty());
  Value* kept_fuel = KernelFunction::in_state(b, offsetof(abi::State, fuel));
  b.CreateStore(kernel.as_own(b.CreateLoad(b.getInt64Ty(), kept_fuel)), fuel);
  for (ReturnInst* end : all_of_type<ReturnInst>(function)) {
    b.SetInsertPoint(end);
    kernel.as_own(b.CreateStore(b.CreateLoad(b.getInt64Ty(), fuel), kept_fuel));
  }
  for (BasicBlock* header : headers) {
    b.SetInsertPoint(&*header->getFirstInsertionPt());
    Value* left = b.CreateSub(b.CreateLoad(b.getInt64Ty(), fuel), b.getInt64(1));
    b.CreateStore(left, fuel);
    enter_rare_branch(b, b.CreateIsNull(left));
    b.CreateStore(kernel.call_service(b, abi::Service::tick, b.getInt64Ty(), {}), fuel);
  }
  for (CallInst* stalled : kernel.calls_of(Marker::stalled)) {
    b.SetInsertPoint(stalled);
    enter_rare_branch(b, stalled->getArgOperand(0));
    kernel.call_service(b, abi::Service::stop, b.getVoidTy(),
                        {stalled->getArgOperand(1), stalled->getArgOperand(2)});
    stalled->eraseFromParent();
  }
  DominatorTree dominators(function);
  PromoteMemToReg(fuel, dominators);
}

}  // namespace gpumock::engine::ir
