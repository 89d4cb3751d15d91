// Checks a run of iterations at once, and then makes it in a twin of the loop that has no checks.
//
// A run lasts for as long as the loop's addresses stay on their lines and in bounds, and the
// branches that depend on its counters go the same way. What cannot be planned so is left to the
// loop itself.
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "engine/llvm/accesses.hpp"
#include "engine/llvm/lines.hpp"
#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

// Noting a run's footprint costs about as much as checking so many accesses.
constexpr std::uint64_t shortest_noted_loop = 6;
// A loop whose conditions keep turning is better checked as it goes.
constexpr unsigned most_short_runs = 4;
constexpr std::uint64_t shortest_long_run = 8;
constexpr unsigned deepest_recomputed_value = 4;

struct HoistedCheck {
  Check check;
  Line address;
  Value* is_made;
  Bounds bounds;
};

class LoopTwin {
 public:
  LoopTwin(KernelFunction& kernel, Loop& loop)
      : kernel_(kernel),
        loop_(loop),
        header_(loop.getHeader()),
        latch_(loop.getLoopLatch()),
        preheader_(loop.getLoopPreheader()),
        exit_(loop.getExitBlock()),
        plan_(new_block()),
        checks_(new_block()),
        b_(plan_),
        lines_(loop, starts_, b_) {}

  void build(LoopInfo& loops, const DominatorTree& dominators,
             const PostDominatorTree& post_dominators) {
    short_runs_ = b_.CreatePHI(b_.getInt32Ty(), 2);
    for (PHINode& value : header_->phis()) starts_[&value] = b_.CreatePHI(value.getType(), 2);
    if (count_iterations()) {
      b_.SetInsertPoint(checks_);
      LoopBlocksRPO order(&loop_);
      order.perform(&loops);
      for (BasicBlock* block : order) plan_block(*block, dominators, post_dominators);
    }
    if (hoisted_.empty() && settled_branches_.empty()) return discard();
    connect();
  }

 private:
  BasicBlock* new_block() const {
    return BasicBlock::Create(header_->getContext(), "", header_->getParent(), header_);
  }

  void discard() {
    for (BasicBlock* block : {plan_, checks_}) block->dropAllReferences();
    for (BasicBlock* block : {plan_, checks_}) block->eraseFromParent();
  }

  // Those for which it is known to go on, and one more.
  bool count_iterations() {
    const auto* branch = cast<BranchInst>(latch_->getTerminator());
    const std::optional<Line> condition = lines_.of(branch->getCondition());
    if (!condition) return false;
    Value* goes_on =
        branch->getSuccessor(0) == header_ ? condition->start : b_.CreateNot(condition->start);
    Value* known = lines_.least(condition->limit, b_.getInt64(longest_unguarded_loop - 1));
    count_ = iterations_ =
        b_.CreateAdd(b_.CreateSelect(goes_on, known, b_.getInt64(0)), b_.getInt64(1));
    return true;
  }

  std::optional<Line> is_come_to(BasicBlock& block, const DominatorTree& dominators,
                                 const PostDominatorTree& post_dominators) {
    if (&block == header_) return Line{b_.getTrue()};
    BasicBlock* dominator = dominators[&block]->getIDom()->getBlock();
    if (post_dominators.dominates(&block, dominator) && lines_.blocks.count(dominator) != 0)
      return lines_.blocks[dominator];
    Line any{b_.getFalse()};
    for (BasicBlock* from : predecessors(&block)) {
      const std::optional<Line> edge = lines_.of_edge(from, &block);
      if (!edge) return std::nullopt;
      any = {b_.CreateOr(edge->start, any.start), nullptr, lines_.least(any.limit, edge->limit)};
    }
    return any;
  }

  void plan_block(BasicBlock& block, const DominatorTree& dominators,
                  const PostDominatorTree& post_dominators) {
    const std::optional<Line> is_run = is_come_to(block, dominators, post_dominators);
    if (is_run) lines_.blocks[&block] = *is_run;
    for (Instruction& instruction : block) {
      if (kernel_.is(&instruction, Marker::checked))
        plan_check({cast<CallInst>(&instruction)}, is_run);
    }
    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (&block == latch_ || !branch || !branch->isConditional() ||
        loop_.isLoopInvariant(branch->getCondition()))
      return;
    if (const std::optional<Line> condition = lines_.of(branch->getCondition())) {
      settled_branches_.emplace_back(branch, condition->start);
      count_ = lines_.least(count_, condition->limit);
    }
  }

  void plan_check(const Check& check, const std::optional<Line>& is_run) {
    const Site& site = kernel_.plan.sites[check.site()];
    const auto* bytes = dyn_cast<ConstantInt>(check.bytes());
    // An access that may not be made can be checked ahead, but not noted.
    if (!bytes || bytes->isZero() ||
        (!is_run && (site.space == Space::global || site.space == Space::unknown)))
      return;
    const std::optional<Line> address = lines_.of(check.address());
    const std::optional<Line> base = lines_.of(check.base());
    const std::optional<Line> object = lines_.of(check.object());
    if (!address || !base || !object || base->step || object->step) return;
    Value* is_made = is_run ? is_run->start : b_.getTrue();
    Value* first = b_.CreatePtrToInt(address->start, b_.getInt64Ty());
    Value* region = site.space != Space::unknown
                        ? nullptr
                        : kernel_.call_service(b_, abi::Service::find, b_.getPtrTy(),
                                               {b_.getInt32(check.site()),
                                                b_.CreateSelect(is_made, first, b_.getInt64(0))});
    const Bounds bounds = bounds_of(kernel_, b_, site, base->start, object->start, region);
    const Line offset{b_.CreateSub(first, bounds.begin), address->step,
                      lines_.least(address->limit, lines_.least(base->limit, object->limit))};
    Value* is_aligned = b_.CreateIsNull(b_.CreateAnd(
        address->step ? b_.CreateOr(first, address->step) : first, site.alignment - 1));
    Value* is_sound = b_.CreateAnd(is_aligned, fits(b_, offset.start, check.bytes(), bounds.size));
    Value* any_number = b_.getInt64(longest_unguarded_loop);
    Value* limit = lines_.least(
        lines_.limit_within(offset, b_.getInt64(0), b_.CreateSub(bounds.size, check.bytes())),
        any_number);
    count_ = lines_.least(
        count_,
        b_.CreateSelect(is_made, b_.CreateSelect(is_sound, limit, b_.getInt64(0)), any_number));
    hoisted_.push_back({check, *address, is_made, bounds});
  }

  void note_footprints() {
    for (const auto& [check, address, is_made, bounds] : hoisted_) {
      if (!bounds.region) continue;
      Value* kind = b_.getInt32(static_cast<int>(kernel_.plan.sites[check.site()].access));
      kernel_.call_service(
          b_, abi::Service::note, b_.getVoidTy(),
          {bounds.region, kind, address.start, address.step ? address.step : b_.getInt64(0),
           b_.CreateSelect(is_made, count_, b_.getInt64(0)), check.bytes()});
    }
  }

  // Its addresses are the planned ones, so it stays in bounds whatever else it computes.
  void replace_checks(ValueToValueMapTy& twins, Value* iteration) {
    for (const auto& [check, address, is_made, bounds] : hoisted_) {
      Value* first = bounds.to_host ? b_.CreateGEP(b_.getInt8Ty(), address.start, bounds.to_host)
                                    : address.start;
      auto* twin = cast<CallInst>(twins[check.call]);
      check.call->addFnAttr(Attribute::Cold);
      Builder at(twin);
      replace(twin, address.step ? at.CreateInBoundsGEP(at.getInt8Ty(), first,
                                                        at.CreateNSWMul(iteration, address.step))
                                 : first);
    }
  }

  // Returns the block that follows it.
  BasicBlock* build_twin(ValueToValueMapTy& twins) {
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : loop_.blocks())
      twins[block] = blocks.emplace_back(CloneBasicBlock(block, twins, "", header_->getParent()));
    twins[preheader_] = b_.GetInsertBlock();
    remapInstructionsInBlocks(blocks, twins);
    auto* header = cast<BasicBlock>(twins[header_]);
    auto* latch = cast<BasicBlock>(twins[latch_]);
    for (PHINode& value : header_->phis())
      cast<PHINode>(twins[&value])->setIncomingValueForBlock(b_.GetInsertBlock(), starts_[&value]);
    for (const auto& [branch, condition] : settled_branches_)
      cast<BranchInst>(twins[branch])->setCondition(condition);

    PHINode* iteration = PHINode::Create(b_.getInt64Ty(), 2, "", &header->front());
    replace_checks(twins, iteration);
    iteration->addIncoming(b_.getInt64(0), b_.GetInsertBlock());
    b_.CreateBr(header);
    BasicBlock* after = new_block();
    latch->getTerminator()->eraseFromParent();
    b_.SetInsertPoint(latch);
    Value* next = b_.CreateAdd(iteration, b_.getInt64(1), "", true, true);
    iteration->addIncoming(next, latch);
    b_.CreateCondBr(b_.CreateICmpULT(next, count_), header, after);

    // A loop that has stalled is still caught, after the run.
    for (Instruction& instruction : *latch_) {
      if (kernel_.is(&instruction, Marker::stalled))
        cast<Instruction>(twins[&instruction])->moveBefore(*after, after->end());
    }
    return after;
  }

  // Its value in the run's last iteration. Where that needs nothing from the twin, the vectoriser
  // is free to mask the twin's last lanes.
  Value* last_value(Value* value, ValueToValueMapTy& twins, unsigned depth = 0) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || !loop_.contains(instruction)) return value;
    if (const auto counter = counters_.find(value); counter != counters_.end()) {
      const Line& line = counter->second;
      Value* distance = b_.CreateMul(
          b_.CreateTrunc(b_.CreateSub(count_, b_.getInt64(1)), line.step->getType()), line.step);
      return value->getType()->isPointerTy() ? b_.CreateGEP(b_.getInt8Ty(), line.start, distance)
                                             : b_.CreateAdd(line.start, distance);
    }
    if (depth == deepest_recomputed_value || isa<PHINode, LoadInst, CallInst>(instruction) ||
        !lines_.has(instruction))
      return twins[value];
    Instruction* copy = instruction->clone();
    for (Use& operand : copy->operands()) operand = last_value(operand, twins, depth + 1);
    return b_.Insert(copy);
  }

  void connect() {
    for (PHINode& value : header_->phis()) {
      if (const std::optional<Line> line = lines_.of(&value); line && !line->limit)
        counters_[&value] = *line;
    }
    const bool has_notes =
        any_of(hoisted_, [](const HoistedCheck& hoisted) { return hoisted.bounds.region; });
    BasicBlock* one_by_one = new_block();
    BasicBlock* notes = new_block();
    count_ = lines_.least(count_, b_.getInt64(longest_unguarded_loop));
    b_.CreateCondBr(b_.CreateIsNotNull(count_), notes, one_by_one);
    b_.SetInsertPoint(plan_);
    Value* is_long =
        b_.CreateICmpUGE(iterations_, b_.getInt64(has_notes ? shortest_noted_loop : 1));
    b_.CreateCondBr(
        b_.CreateAnd(is_long, b_.CreateICmpULT(short_runs_, b_.getInt32(most_short_runs))), checks_,
        one_by_one);

    b_.SetInsertPoint(notes);
    note_footprints();
    ValueToValueMapTy twins;
    BasicBlock* after = build_twin(twins);

    b_.SetInsertPoint(after);
    short_runs_->addIncoming(b_.getInt32(0), preheader_);
    short_runs_->addIncoming(
        b_.CreateAdd(short_runs_,
                     b_.CreateZExt(b_.CreateICmpULT(count_, b_.getInt64(shortest_long_run)),
                                   b_.getInt32Ty())),
        after);
    for (PHINode& result : exit_->phis())
      result.addIncoming(last_value(result.getIncomingValueForBlock(latch_), twins), after);
    for (PHINode& value : header_->phis()) {
      auto* start = cast<PHINode>(starts_[&value]);
      start->addIncoming(value.getIncomingValueForBlock(preheader_), preheader_);
      start->addIncoming(last_value(value.getIncomingValueForBlock(latch_), twins), after);
      value.setIncomingValueForBlock(preheader_, start);
      value.replaceIncomingBlockWith(preheader_, one_by_one);
    }
    const auto* branch = cast<BranchInst>(latch_->getTerminator());
    const bool goes_on_if_true = branch->getSuccessor(0) == header_;
    b_.CreateCondBr(last_value(branch->getCondition(), twins), goes_on_if_true ? plan_ : exit_,
                    goes_on_if_true ? exit_ : plan_);
    preheader_->getTerminator()->replaceSuccessorWith(header_, plan_);
    Builder(one_by_one).CreateBr(header_);
    addStringMetadataToLoop(&loop_, "llvm.loop.isvectorized", 1);
  }

  KernelFunction& kernel_;
  Loop& loop_;
  BasicBlock* header_;
  BasicBlock* latch_;
  BasicBlock* preheader_;
  BasicBlock* exit_;
  BasicBlock* plan_;
  BasicBlock* checks_;

  Builder b_;
  DenseMap<Value*, Value*> starts_;
  Lines lines_;
  PHINode* short_runs_ = nullptr;
  Value* iterations_ = nullptr;
  Value* count_ = nullptr;  // of the run
  DenseMap<Value*, Line> counters_;
  std::vector<HoistedCheck> hoisted_;
  std::vector<std::pair<BranchInst*, Value*>> settled_branches_;
};

}  // namespace

void hoist_checks(KernelFunction& kernel, Optimiser& optimiser) {
  Function& function = *kernel.function;
  LoopInfo& loops = optimiser.analysis<LoopAnalysis>(function);
  // These go out of date, but not for the blocks inside any one loop.
  const auto& dominators = optimiser.analysis<DominatorTreeAnalysis>(function);
  const auto& post_dominators = optimiser.analysis<PostDominatorTreeAnalysis>(function);
  std::vector<Loop*> simple;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    LoopBlocksRPO order(loop);
    order.perform(&loops);
    if (loop->isInnermost() && loop->isLoopSimplifyForm() &&
        loop->getExitingBlock() == loop->getLoopLatch() &&
        isa<BranchInst>(loop->getLoopLatch()->getTerminator()) &&
        !containsIrreducibleCFG<const BasicBlock*>(order, loops))
      simple.push_back(loop);
  }
  for (Loop* loop : simple) LoopTwin(kernel, *loop).build(loops, dominators, post_dominators);
  optimiser.forget();
}

}  // namespace gpumock::engine::ir
