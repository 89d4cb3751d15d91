// A work-item that is suspended returns. What it will need again is saved, or else computed anew,
// so that the stretch between two barriers can become a plain loop over the work-items.
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/DivergenceAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/SyncDependenceAnalysis.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

// Computing an index again keeps it a known function of the ids, which hoist_checks() needs.
constexpr unsigned most_recomputed_instructions = 48;

struct Suspension {
  std::uint32_t point;
  BasicBlock* before;
  BasicBlock* reload;
  BasicBlock* after;
};

class Splitter {
 public:
  Splitter(KernelFunction& kernel, Optimiser& optimiser)
      : kernel_(kernel), function_(*kernel.function) {
    const auto is_group_wide = [](const Point& point) {
      return !point.is_for_sub_group && point.kind != Point::Kind::yield;
    };
    if (kernel.may_change_layout() && all_of(kernel.plan.points, is_group_wide))
      find_uniform_values(optimiser);
    optimiser.forget();
  }

  void split() {
    start_ = &function_.getEntryBlock();
    for (CallInst* call : kernel_.calls_of(Marker::suspend)) {
      BasicBlock* before = call->getParent();
      BasicBlock* after = before->splitBasicBlock(call->getNextNode());
      BasicBlock* reload = before->splitBasicBlock(before->getTerminator());
      by_after_[after] = suspensions_.size();
      suspensions_.push_back({static_cast<std::uint32_t>(number_in(*call)), before, reload, after});
      call->eraseFromParent();
    }
    dispatch_ = BasicBlock::Create(function_.getContext(), "", &function_, start_);
    const std::vector<Instruction*> values = all_of_type<Instruction>(function_);
    recompute(values);
    for (Instruction* value : values) save_if_needed(*value);
    rewire();
  }

 private:
  // Between two barriers of the whole group, such a value is kept once and not for each work-item.
  void find_uniform_values(Optimiser& optimiser) {
    optimiser.run(function_, "loop-simplify,lcssa");
    const auto& dominators = optimiser.analysis<DominatorTreeAnalysis>(function_);
    const auto& loops = optimiser.analysis<LoopAnalysis>(function_);
    ReversePostOrderTraversal<const Function*> order(&function_);
    if (containsIrreducibleCFG<const BasicBlock*>(order, loops)) return;
    const auto& post_dominators = optimiser.analysis<PostDominatorTreeAnalysis>(function_);
    SyncDependenceAnalysis joins(dominators, post_dominators, loops);
    DivergenceAnalysisImpl divergence(function_, nullptr, dominators, loops, joins,
                                      /*IsLCSSAForm=*/true);
    for (const Instruction& instruction : instructions(function_)) {
      if (kernel_.is(&instruction, Marker::local_id) ||
          (instruction.mayReadOrWriteMemory() &&
           !instruction.hasMetadata(LLVMContext::MD_invariant_load)))
        divergence.markDivergent(instruction);
    }
    divergence.compute();
    if (may_fall_out_of_step(divergence, post_dominators)) return;
    for (const Instruction& instruction : instructions(function_)) {
      if (!divergence.isDivergent(instruction)) uniform_.insert(&instruction);
    }
  }

  // Whether some work-items may come to a barrier that others pass by on their way to a later one.
  bool may_fall_out_of_step(const DivergenceAnalysisImpl& divergence,
                            const PostDominatorTree& post_dominators) const {
    SmallPtrSet<const BasicBlock*, 16> with_barrier;
    df_iterator_default_set<BasicBlock*> before_barrier;
    for (CallInst* call : kernel_.calls_of(Marker::suspend)) {
      with_barrier.insert(call->getParent());
      for ([[maybe_unused]] BasicBlock* block :
           inverse_depth_first_ext(call->getParent(), before_barrier)) {
      }
    }
    for (BasicBlock* fork : before_barrier) {
      if (!divergence.isDivergent(*fork->getTerminator()) ||
          count_if(successors(fork),
                   [&](BasicBlock* next) { return before_barrier.contains(next); }) < 2)
        continue;
      df_iterator_default_set<BasicBlock*> seen;
      seen.insert(post_dominators.getNode(fork)->getIDom()->getBlock());
      for (BasicBlock* next : successors(fork)) {
        if (any_of(depth_first_ext(next, seen),
                   [&](const BasicBlock* block) { return with_barrier.contains(block); }))
          return true;
      }
    }
    return false;
  }

  static SmallVector<BasicBlock*> blocks_that_use(Instruction& value) {
    SmallVector<BasicBlock*> blocks;
    for (const Use& use : value.uses()) {
      auto* choice = dyn_cast<PHINode>(use.getUser());
      blocks.push_back(choice ? choice->getIncomingBlock(use)
                              : cast<Instruction>(use.getUser())->getParent());
    }
    return blocks;
  }

  enum class Which : std::uint8_t { all, last };

  // The suspensions that the value lives through on its ways to those blocks.
  SmallVector<const Suspension*> crossed_by(const Instruction& value,
                                            SmallVector<BasicBlock*> pending, Which which) const {
    SmallPtrSet<const BasicBlock*, 16> live{value.getParent()};
    SmallVector<const Suspension*> crossed;
    while (!pending.empty()) {
      BasicBlock* block = pending.pop_back_val();
      if (!live.insert(block).second) continue;
      const auto found = by_after_.find(block);
      if (found != by_after_.end()) crossed.push_back(&suspensions_[found->second]);
      if (found == by_after_.end() || which == Which::all)
        append_range(pending, predecessors(block));
    }
    std::ranges::sort(crossed);
    return crossed;
  }

  // In instructions, or more than the most if it cannot be done.
  unsigned cost_to_recompute(const Instruction& value) {
    if (const auto known = costs_.find(&value); known != costs_.end()) return known->second;
    const bool is_arithmetic = isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst,
                                   SelectInst, MinMaxIntrinsic, FreezeInst>(value) &&
                               value.getType()->isIntOrPtrTy();
    const bool is_given =
        kernel_.is(&value, Marker::local_id) || value.hasMetadata(LLVMContext::MD_invariant_load);
    unsigned cost = is_arithmetic || is_given ? 1 : most_recomputed_instructions + 1;
    for (const Value* operand : value.operands()) {
      const auto* from = dyn_cast<Instruction>(operand);
      if (!from || cost > most_recomputed_instructions) continue;
      cost += is_recomputable(*from) || !uniform_.contains(from) ? cost_to_recompute(*from) : 0;
    }
    return costs_[&value] = cost;
  }

  bool is_recomputable(const Instruction& value) {
    return cost_to_recompute(value) <= most_recomputed_instructions;
  }

  Value* copy_of(Value* value, Builder& b, DenseMap<Value*, Value*>& copies) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || !is_recomputable(*instruction)) return value;
    if (Value* known = copies.lookup(value)) return known;
    Instruction* copy = instruction->clone();
    for (Use& operand : copy->operands()) operand = copy_of(operand, b, copies);
    return copies[value] = b.Insert(copy);
  }

  // Its uses read a variable from now on, which becomes registers again at the end.
  AllocaInst* demote(Instruction& value) {
    Builder b(dispatch_);
    AllocaInst* variable = variables_.emplace_back(b.CreateAlloca(value.getType()));
    SmallVector<Use*> uses(make_pointer_range(value.uses()));
    DenseMap<BasicBlock*, Value*> at_ends;
    for (Use* use : uses) {
      auto* choice = dyn_cast<PHINode>(use->getUser());
      b.SetInsertPoint(choice ? choice->getIncomingBlock(*use)->getTerminator()
                              : cast<Instruction>(use->getUser()));
      if (b.GetInsertBlock() == value.getParent()) continue;
      // A phi must have one value for a block that it names twice.
      Value* unshared = nullptr;
      Value*& loaded = choice ? at_ends[b.GetInsertBlock()] : unshared;
      if (!loaded) loaded = b.CreateLoad(value.getType(), variable);
      use->set(loaded);
    }
    b.SetInsertPoint(isa<PHINode>(value) ? &*value.getParent()->getFirstInsertionPt()
                                         : value.getNextNode());
    b.CreateStore(&value, variable);
    return variable;
  }

  void recompute(const std::vector<Instruction*>& values) {
    std::vector<DenseMap<Value*, Value*>> copies(suspensions_.size());
    std::vector<Instruction*> firsts;
    firsts.reserve(suspensions_.size());
    for (const Suspension& suspension : suspensions_) firsts.push_back(&suspension.after->front());
    std::vector<std::pair<Instruction*, SmallVector<const Suspension*>>> recomputed;
    for (Instruction* value : values) {
      if (!is_recomputable(*value)) continue;
      if (auto crossed = crossed_by(*value, blocks_that_use(*value), Which::last); !crossed.empty())
        recomputed.emplace_back(value, std::move(crossed));
    }
    // All copies are made before any value is demoted, which changes their operands.
    for (const auto& [value, crossed] : recomputed) {
      for (const Suspension* suspension : crossed) {
        Builder b(firsts[suspension - suspensions_.data()]);
        copy_of(value, b, copies[suspension - suspensions_.data()]);
      }
    }
    for (const auto& [value, crossed] : recomputed) {
      AllocaInst* variable = demote(*value);
      for (const Suspension* suspension : crossed) {
        auto* copy = cast<Instruction>(copies[suspension - suspensions_.data()][value]);
        Builder(copy->getNextNode()).CreateStore(copy, variable);
      }
    }
  }

  // If not, what was saved of it at an earlier suspension still holds.
  bool is_defined_on_way_to(const Instruction& value, const Suspension& suspension) {
    auto& blocks = ways_[suspension.before];
    for (SmallVector<BasicBlock*> pending(blocks.empty() ? 1 : 0, suspension.before);
         !pending.empty();) {
      BasicBlock* block = pending.pop_back_val();
      if (blocks.insert(block).second && by_after_.count(block) == 0)
        append_range(pending, predecessors(block));
    }
    return blocks.contains(value.getParent());
  }

  Value* saved_address(Builder& b, std::size_t offset, Type* type) const {
    Value* saved = kernel_.load_state(b, b.getPtrTy(), offsetof(abi::State, saved));
    Value* array = b.CreateInBoundsGEP(b.getInt8Ty(), saved,
                                       b.CreateMul(kernel_.tile_items(b), b.getInt64(offset)));
    return b.CreateInBoundsGEP(type, array,
                               b.CreateZExt(kernel_.local_id(b, linear_axis), b.getInt64Ty()));
  }

  void save_if_needed(Instruction& value) {
    SmallVector<BasicBlock*> readers = blocks_that_use(value);
    const auto crossed = crossed_by(value, readers, Which::all);
    if (crossed.empty()) return;
    Builder b(value.getContext());
    // The vectoriser takes no array of bits.
    Type* type = value.getType()->isIntOrIntVectorTy(1) ? value.getType()->getWithNewBitWidth(8)
                                                        : value.getType();
    const bool is_uniform = uniform_.contains(&value);
    std::size_t& total = is_uniform ? kernel_.plan.uniform_bytes : kernel_.plan.saved_bytes;
    const std::size_t offset = std::exchange(
        total, total + alignTo(kernel_.module.getDataLayout().getTypeAllocSize(type), 4));
    MDNode* tag = kernel_.tag((is_uniform ? "uniform " : "saved ") + Twine(offset));
    AllocaInst* variable = demote(value);
    for (const Suspension* suspension : crossed) {
      if (is_defined_on_way_to(value, *suspension)) {
        readers.push_back(suspension->before);
        b.SetInsertPoint(suspension->before->getTerminator());
        Value* address =
            is_uniform ? b.CreateConstInBoundsGEP1_64(
                             b.getInt8Ty(),
                             kernel_.load_state(b, b.getPtrTy(), offsetof(abi::State, uniform_out)),
                             offset)
                       : saved_address(b, offset, type);
        b.CreateAlignedStore(b.CreateZExt(b.CreateLoad(value.getType(), variable), type), address,
                             Align(4))
            ->setMetadata(LLVMContext::MD_tbaa, tag);
      }
    }
    for (const Suspension* suspension : crossed_by(value, std::move(readers), Which::last)) {
      b.SetInsertPoint(suspension->reload->getTerminator());
      LoadInst* loaded =
          is_uniform
              ? kernel_.load_constant(
                    b, type, kernel_.load_state(b, b.getPtrTy(), offsetof(abi::State, uniform_in)),
                    offset)
              : b.CreateAlignedLoad(type, saved_address(b, offset, type), Align(4));
      if (!is_uniform) loaded->setMetadata(LLVMContext::MD_tbaa, tag);
      b.CreateStore(b.CreateTrunc(loaded, value.getType()), variable);
    }
  }

  void rewire() {
    Builder b(dispatch_);
    SwitchInst* choice = b.CreateSwitch(function_.getArg(1), start_);
    for (const Suspension& suspension : suspensions_) {
      choice->addCase(b.getInt32(suspension.point), suspension.reload);
      suspension.before->getTerminator()->eraseFromParent();
      Builder(suspension.before).CreateRet(b.getInt32(suspension.point));
    }
    DominatorTree dominators(function_);
    PromoteMemToReg(variables_, dominators);
  }

  KernelFunction& kernel_;
  Function& function_;
  BasicBlock* dispatch_ = nullptr;
  BasicBlock* start_ = nullptr;
  std::vector<Suspension> suspensions_;
  DenseMap<const BasicBlock*, std::size_t> by_after_;
  DenseSet<const Instruction*> uniform_;
  DenseMap<const Instruction*, unsigned> costs_;
  std::map<const BasicBlock*, SmallPtrSet<BasicBlock*, 16>> ways_;
  std::vector<AllocaInst*> variables_;
};

}  // namespace

void make_resumable(KernelFunction& kernel, Optimiser& optimiser) {
  if (kernel.plan.has_suspensions()) Splitter(kernel, optimiser).split();
}

}  // namespace gpumock::engine::ir
