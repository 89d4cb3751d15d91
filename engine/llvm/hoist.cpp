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
  Value* region;  // null unless the runtime is told of it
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
    if (!hands_data_over() && count_iterations()) {
      b_.SetInsertPoint(checks_);
      LoopBlocksRPO order(&loop_);
      order.perform(&loops);
      for (BasicBlock* block : order) plan_block(*block, dominators, post_dominators);
    }
    if ((hoisted_.empty() && settled_branches_.empty()) ||
        hoisted_.size() + unplanned_.size() > abi::max_runs)
      return discard();
    connect();
  }

 private:
  BasicBlock* new_block() const {
    return BasicBlock::Create(header_->getContext(), "", header_->getParent(), header_);
  }

  // The order of its accesses among its fences and flags would be lost.
  bool hands_data_over() const {
    const auto hands_over = [&](Instruction& instruction) {
      if (!kernel_.is(&instruction, Marker::checked))
        return kernel_.plan.has_fine_order &&
               KernelFunction::calls(instruction, abi::Service::publish);
      const Site& site = site_of({cast<CallInst>(&instruction)});
      return site.acquires || site.signals;
    };
    return any_of(loop_.blocks(), [&](BasicBlock* block) { return any_of(*block, hands_over); });
  }

  const Site& site_of(const Check& check) const { return kernel_.plan.sites[check.site()]; }

  bool is_noted(const Site& site) const {
    return site.space == Space::global || site.space == Space::unknown ||
           is_shadowed(kernel_.plan, site);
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
      if (!kernel_.is(&instruction, Marker::checked)) continue;
      const Check check{cast<CallInst>(&instruction)};
      if (!plan_check(check, is_run) && is_shadowed(kernel_.plan, site_of(check)))
        unplanned_.push_back(check);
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

  bool plan_check(const Check& check, const std::optional<Line>& is_run) {
    const Site& site = site_of(check);
    const auto* bytes = dyn_cast<ConstantInt>(check.bytes());
    // An access that may not be made can be checked ahead, but not noted.
    if (!bytes || bytes->isZero() || bytes->uge(abi::unplanned_bytes) ||
        (!is_run && is_noted(site)))
      return false;
    if (is_shadowed(kernel_.plan, site)) {
      item_ = lines_.of(check.item());
      if (!item_) return false;
      count_ = lines_.least(count_, item_->limit);
    }
    const std::optional<Line> address = lines_.of(check.address());
    const std::optional<Line> base = lines_.of(check.base());
    const std::optional<Line> object = lines_.of(check.object());
    if (!address || !base || !object || base->step || object->step) return false;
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
    if (!region && is_noted(site)) region = kernel_.region(b_, object->start);
    hoisted_.push_back({check, *address, is_made, bounds, region});
    return true;
  }

  void store_run(std::size_t index, const Check& check, Value* region, const Line& address,
                 Value* bytes) {
    const auto store = [&](Value* value, std::size_t field) {
      kernel_.as_own(b_.CreateStore(
          value, KernelFunction::in_state(
                     b_, offsetof(abi::State, scratch) + index * sizeof(abi::Run) + field)));
    };
    store(region, offsetof(abi::Run, region));
    if (address.start) store(address.start, offsetof(abi::Run, first));
    store(address.step ? address.step : b_.getInt64(0), offsetof(abi::Run, step));
    store(bytes, offsetof(abi::Run, bytes));
    store(b_.getInt32(check.site()), offsetof(abi::Run, site));
  }

  // Those that need only a defined array, or the others.
  void store_planned_runs(std::size_t& runs, bool need_array) {
    for (const auto& [check, address, is_made, bounds, region] : hoisted_) {
      if (!region || (defined_array_bit(kernel_.plan, check) != 0) != need_array) continue;
      store_run(
          runs++, check, region, address,
          b_.CreateSelect(is_made, b_.CreateTrunc(check.bytes(), b_.getInt32Ty()), b_.getInt32(0)));
    }
  }

  void store_unplanned_runs(std::size_t& runs) {
    for (const Check& check : unplanned_) {
      const bool is_known = site_of(check).space != Space::unknown && isa<Constant>(check.object());
      store_run(
          runs++, check,
          is_known ? kernel_.region(b_, check.object()) : ConstantPointerNull::get(b_.getPtrTy()),
          {}, b_.getInt32(abi::unplanned_bytes));
    }
  }

  void ask_runtime(std::size_t runs, BasicBlock* granted, BasicBlock* refused) {
    if (runs == 0) return static_cast<void>(b_.CreateBr(granted));
    Value* zero = b_.getInt32(0);
    Value* answer = kernel_.call_service(b_, abi::Service::note, b_.getInt8Ty(),
                                         {b_.getInt32(runs), count_, item_ ? item_->start : zero,
                                          item_ && item_->step ? item_->step : zero});
    b_.CreateCondBr(b_.CreateIsNotNull(answer), granted, refused);
  }

  void note_runs(BasicBlock* granted, BasicBlock* refused) {
    std::size_t runs = 0;
    store_planned_runs(runs, /*need_array=*/false);
    if (runs != 0) store_unplanned_runs(runs);
    std::uint64_t arrays = 0;
    for (const HoistedCheck& hoisted : hoisted_)
      arrays |= defined_array_bit(kernel_.plan, hoisted.check);
    if (arrays != 0) {
      BasicBlock* defined = new_block();
      BasicBlock* doubtful = new_block();
      b_.CreateCondBr(are_defined_arrays(kernel_, b_, arrays), defined, doubtful);
      b_.SetInsertPoint(defined);
      ask_runtime(runs, granted, refused);
      b_.SetInsertPoint(doubtful);
      store_planned_runs(runs, /*need_array=*/true);
    }
    ask_runtime(runs, granted, refused);
  }

  // Its addresses are the planned ones, so it stays in bounds whatever else it computes.
  void replace_checks(ValueToValueMapTy& twins, Value* iteration) {
    for (const auto& [check, address, is_made, bounds, region] : hoisted_) {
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
    const bool has_notes = any_of(hoisted_, [&](const HoistedCheck& hoisted) {
      return hoisted.region && defined_array_bit(kernel_.plan, hoisted.check) == 0;
    });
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
    BasicBlock* run = new_block();
    note_runs(run, one_by_one);
    b_.SetInsertPoint(run);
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
  std::vector<Check> unplanned_;  // of those that have a shadow
  std::optional<Line> item_;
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
