// The function that the runtime calls: loops over the rows and columns of a tile, around the
// kernel.
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <utility>

#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

// Each point gets its own copy of the code that can follow it, unless that multiplies the code so.
constexpr std::size_t most_growth = 6;
constexpr std::size_t always_affordable_instructions = 20'000;

bool can_specialise_points(Function& step) {
  std::size_t copied = 0;
  for (BasicBlock* start : successors(&step.getEntryBlock())) {
    for (const BasicBlock* block : depth_first(start)) copied += block->size();
  }
  return copied <=
         std::max(always_affordable_instructions, most_growth * step.getInstructionCount());
}

// Inlining would drop the rest too, but only after it had analysed all of it.
Function& part_from(Function& step, std::uint32_t point) {
  Function* part =
      Function::Create(step.getFunctionType(), step.getLinkage(), "", step.getParent());
  part->copyAttributesFrom(&step);
  ValueToValueMapTy values;
  values[step.getArg(0)] = part->getArg(0);
  values[step.getArg(1)] = ConstantInt::get(step.getArg(1)->getType(), point);
  SmallVector<ReturnInst*> returns;
  CloneAndPruneFunctionInto(part, &step, values, /*ModuleLevelChanges=*/false, returns);
  return *part;
}

// It has at least one iteration.
void build_loop(Builder& b, Value* first, Value* end, function_ref<void(Value*)> body) {
  BasicBlock* before = b.GetInsertBlock();
  BasicBlock* header = BasicBlock::Create(b.getContext(), "", before->getParent());
  BasicBlock* after = BasicBlock::Create(b.getContext(), "", before->getParent());
  b.CreateBr(header);
  b.SetInsertPoint(header);
  PHINode* index = b.CreatePHI(first->getType(), 2);
  index->addIncoming(first, before);
  body(index);
  Value* next = b.CreateAdd(index, b.getInt32(1), "", true, true);
  index->addIncoming(next, b.GetInsertBlock());
  b.CreateCondBr(b.CreateICmpULT(next, end), header, after);
  b.SetInsertPoint(after);
}

// An abi::Entry that runs from one point, or from any.
class Stretch {
 public:
  // It uses up `step`.
  Stretch(KernelFunction& kernel, Function& step, StringRef name)
      : kernel_(kernel),
        step_(step),
        b_(step_.getContext()),
        entry_(kernel.make_function(name, b_.getVoidTy(), 5)) {}

  Function* build() {
    b_.SetInsertPoint(BasicBlock::Create(b_.getContext(), "", &entry_));
    add_loops();
    step_.eraseFromParent();
    return &entry_;
  }

 private:
  Value* tile_size(unsigned axis) {
    return b_.CreateTrunc(kernel_.tile_size(b_, axis), b_.getInt32Ty());
  }

  void add_loops() {
    const std::size_t known_width = kernel_.request.tile[0];
    const bool is_whole = known_width != 0 && !kernel_.plan.has_suspensions();
    Value* width = tile_size(0);
    Value* height = tile_size(1);
    Value* first_x = kernel_.plan.needs_groups && !is_whole ? static_cast<Value*>(entry_.getArg(2))
                                                            : b_.getInt32(0);
    // The bound lets LLVM see that the loop is short.
    Value* end_x =
        is_whole
            ? width
            : b_.CreateBinaryIntrinsic(
                  Intrinsic::umin, entry_.getArg(3),
                  known_width != 0
                      ? width
                      : b_.getInt32(kernel_.plan.needs_groups ? INT32_MAX : abi::max_tile_items));
    std::array<Value*, 4> ids{};
    CallInst* call = nullptr;
    build_loop(b_, entry_.getArg(4), entry_.getArg(5), [&](Value* row) {
      const bool is_flat = !kernel_.plan.needs_groups || kernel_.request.tile[2] == 1;
      ids[1] = is_flat ? row : b_.CreateURem(row, height);
      ids[2] = is_flat ? b_.getInt32(0) : b_.CreateUDiv(row, height);
      Value* row_start = b_.CreateMul(row, width, "", true, true);
      build_loop(b_, first_x, end_x, [&](Value* x) {
        ids[0] = x;
        ids[linear_axis] = b_.CreateAdd(row_start, x, "", true, true);
        call = b_.CreateCall(&step_, {entry_.getArg(0), entry_.getArg(1)});
        if (kernel_.plan.has_suspensions()) store_point(call, ids[linear_axis]);
      });
    });
    b_.CreateRetVoid();
    InlineFunctionInfo info;
    InlineFunction(*call, info, nullptr, /*InsertLifetime=*/false);
    for (CallBase* inlined : info.InlinedCallSites) {
      if (kernel_.is(inlined, Marker::local_id))
        replace(inlined, ids[number_in(*cast<CallInst>(inlined))]);
    }
  }

  void store_point(Value* point, Value* item) {
    Value* points = kernel_.load_state(b_, b_.getPtrTy(), offsetof(abi::State, points));
    Value* address =
        b_.CreateInBoundsGEP(b_.getInt16Ty(), points, b_.CreateZExt(item, b_.getInt64Ty()));
    b_.CreateStore(b_.CreateTrunc(point, b_.getInt16Ty()), address)
        ->setMetadata(LLVMContext::MD_tbaa, kernel_.tag("points"));
  }

  KernelFunction& kernel_;
  Function& step_;
  Builder b_;
  Function& entry_;
};

}  // namespace

std::vector<Function*> make_entry(KernelFunction& kernel) {
  const std::size_t points = kernel.plan.points.size();
  Function& step = *std::exchange(kernel.function, nullptr);
  std::vector<Function*> stretches;
  if (!kernel.request.optimises || points == 1 || !can_specialise_points(step)) {
    stretches.push_back(Stretch(kernel, step, entry_name).build());
  } else {
    // As one function they would take far longer to compile.
    for (std::size_t point = 0; point < points; ++point)
      stretches.push_back(Stretch(kernel, part_from(step, point), "gpumock.stretch").build());
    step.eraseFromParent();
    Builder b(kernel.module.getContext());
    Function& entry = kernel.make_function(entry_name, b.getVoidTy(), 5);
    b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", &entry));
    Type* table_type = ArrayType::get(b.getPtrTy(), points);
    auto* table = new GlobalVariable(
        kernel.module, table_type, true, GlobalValue::InternalLinkage,
        ConstantArray::get(cast<ArrayType>(table_type),
                           std::vector<Constant*>(stretches.begin(), stretches.end())));
    Value* chosen = b.CreateLoad(b.getPtrTy(), b.CreateGEP(b.getPtrTy(), table, entry.getArg(1)));
    b.CreateCall(entry.getFunctionType(), chosen,
                 SmallVector<Value*>(make_pointer_range(entry.args())))
        ->setTailCall();
    b.CreateRetVoid();
  }
  return stretches;
}

}  // namespace gpumock::engine::ir
