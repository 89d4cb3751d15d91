// Functions that call each other become one, whose calls are jumps and whose frames lie in a
// private array.
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/Local.h>

#include "engine/llvm/cuda_calls.hpp"
#include "engine/llvm/ptx/module_passes.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

constexpr std::uint64_t call_stack_bytes = 256 << 10;
constexpr std::uint64_t stack_frame_alignment = 16;
constexpr std::uint64_t slot_bytes = 8;

// A frame starts with the number of the place to return to, and then has the arguments.
class Cycle {
 public:
  explicit Cycle(std::vector<Function*> members)
      : members_(std::move(members)),
        module_(*members_[0]->getParent()),
        b_(module_.getContext()) {}

  void merge() {
    std::size_t most = 0;
    for (Function* member : members_) {
      most = std::max(most, member->arg_size());
      lay_out(*member);
    }
    std::vector<Type*> parameters(most + 1, b_.getPtrTy());
    parameters[0] = b_.getInt32Ty();
    merged_ = Function::Create(FunctionType::get(b_.getVoidTy(), parameters, false),
                               GlobalValue::ExternalLinkage, "ptx.cycle", module_);
    merged_->setSubprogram(MDNode::replaceWithDistinct(members_[0]->getSubprogram()->clone()));
    make_ends();
    for (Function* member : members_) take_body(*member);
    for (CallInst* call : all_of_type<CallInst>(*merged_)) {
      if (is_member(call->getCalledOperand())) make_jump(*call);
    }
    for (Function* member : members_) forward(*member);
  }

 private:
  struct Layout {
    std::uint64_t bytes = 0;
    std::vector<std::pair<Value*, std::uint64_t>> slots;
    std::uint64_t variables_start = 0;
    BasicBlock* start = nullptr;
  };

  bool is_member(const Value* callee) const { return is_contained(members_, callee); }
  BasicBlock* new_block() { return BasicBlock::Create(b_.getContext(), "", merged_); }
  DILocation* own_place(const Function& function) {
    return DILocation::get(b_.getContext(), 0, 0, function.getSubprogram());
  }

  // Whatever outlives a block goes into a variable, and each call ends its block.
  void lay_out(Function& function) {
    for (CallInst* call : all_of_type<CallInst>(function)) {
      if (is_member(call->getCalledOperand()))
        call->getParent()->splitBasicBlock(call->getNextNode());
    }
    for (Instruction* value : all_of_type<Instruction>(function)) {
      if (!isa<AllocaInst>(value) &&
          (value->isUsedOutsideOfBlock(value->getParent()) ||
           any_of(value->users(), [](const User* user) { return isa<PHINode>(user); })))
        DemoteRegToStack(*value);
    }
    for (PHINode* choice : all_of_type<PHINode>(function)) DemotePHIToStack(choice);
    Layout& layout = layouts_[&function];
    layout.bytes = layout.variables_start = slot_bytes * (1 + function.arg_size());
    for (AllocaInst* variable : all_of_type<AllocaInst>(function)) {
      layout.bytes =
          alignTo(layout.bytes, std::min(variable->getAlign(), Align(stack_frame_alignment)));
      layout.slots.emplace_back(variable, layout.bytes);
      layout.bytes += module_.getDataLayout().getTypeAllocSize(variable->getAllocatedType());
    }
    layout.bytes = alignTo(layout.bytes, stack_frame_alignment);
  }

  Value* slot(std::uint64_t offset) {
    return b_.CreateGEP(b_.getInt8Ty(), stack_,
                        b_.CreateAdd(b_.CreateLoad(b_.getInt64Ty(), top_), b_.getInt64(offset)));
  }

  void move_top(std::int64_t by) {
    b_.CreateStore(b_.CreateAdd(b_.CreateLoad(b_.getInt64Ty(), top_), b_.getInt64(by)), top_);
  }

  void fill_frame(std::uint32_t return_number, ArrayRef<Value*> arguments) {
    b_.CreateStore(b_.getInt32(return_number), slot(0));
    for (std::size_t index = 0; index < arguments.size(); ++index)
      b_.CreateStore(arguments[index], slot(slot_bytes * (1 + index)));
  }

  void make_ends() {
    b_.SetInsertPoint(new_block());
    b_.SetCurrentDebugLocation(own_place(*merged_));
    AllocaInst* stack =
        b_.CreateAlloca(ArrayType::get(b_.getInt8Ty(), call_stack_bytes), nullptr, call_stack_name);
    stack->setAlignment(Align(stack_frame_alignment));
    stack_ = stack;
    top_ = b_.CreateAlloca(b_.getInt64Ty());
    b_.CreateStore(b_.getInt64(0), top_);
    fill_frame(0, SmallVector<Value*>(make_pointer_range(drop_begin(merged_->args()))));
    BasicBlock* leave = new_block();
    Builder(leave).CreateRetVoid();
    starts_ = b_.CreateSwitch(merged_->getArg(0), leave);
    b_.SetInsertPoint(new_block());
    returns_ = b_.CreateSwitch(b_.CreateLoad(b_.getInt32Ty(), slot(0)), leave);
  }

  // Ends the block, and goes on to the function if its frame fits, with the start of a next one.
  void enter(const Layout& layout) {
    BasicBlock* overflow = new_block();
    Value* end = b_.CreateAdd(b_.CreateLoad(b_.getInt64Ty(), top_),
                              b_.getInt64(layout.bytes + slot_bytes * merged_->arg_size()));
    b_.CreateCondBr(b_.CreateICmpUGT(end, b_.getInt64(call_stack_bytes)), overflow, layout.start);
    b_.SetInsertPoint(overflow);
    b_.CreateCall(module_.getOrInsertFunction("__ptx_overflow", b_.getVoidTy()));
    b_.CreateRetVoid();
  }

  void replace_uses(Value& value, function_ref<Value*()> make) {
    for (Use& use : make_early_inc_range(value.uses())) {
      b_.SetInsertPoint(cast<Instruction>(use.getUser()));
      use.set(make());
    }
  }

  void take_body(Function& function) {
    Layout& layout = layouts_[&function];
    for (const auto& [variable, offset] : layout.slots) {
      replace_uses(*variable, [&, at = offset] { return slot(at); });
      cast<Instruction>(variable)->eraseFromParent();
    }
    for (Argument& argument : function.args())
      replace_uses(argument, [&] {
        return b_.CreateLoad(b_.getPtrTy(), slot(slot_bytes * (1 + argument.getArgNo())));
      });
    for (ReturnInst* end : all_of_type<ReturnInst>(function)) {
      Builder(end).CreateBr(returns_->getParent());
      end->eraseFromParent();
    }
    DenseMap<const MDNode*, MDNode*> known;
    DebugLoc first = own_place(*merged_);
    for (Instruction& instruction : instructions(function)) {
      const DebugLoc place = instruction.getDebugLoc();
      if (!place) continue;
      instruction.setDebugLoc(DILocation::get(
          b_.getContext(), place.getLine(), 0, place.getScope(),
          DebugLoc::appendInlinedAt(place, own_place(*merged_), b_.getContext(), known)));
      if (first.getLine() == 0) first = instruction.getDebugLoc();
    }
    for (BasicBlock& block : function) frame_bytes_[&block] = layout.bytes;
    b_.SetCurrentDebugLocation(first);
    b_.SetInsertPoint(layout.start = new_block());
    b_.CreateMemSet(slot(layout.variables_start), b_.getInt8(0),
                    layout.bytes - layout.variables_start, Align(1));
    b_.CreateBr(&function.getEntryBlock());
    b_.SetInsertPoint(new_block());
    starts_->addCase(b_.getInt32(starts_->getNumCases()), b_.GetInsertBlock());
    enter(layout);
    merged_->getBasicBlockList().splice(merged_->end(), function.getBasicBlockList());
  }

  void make_jump(CallInst& call) {
    BasicBlock* block = call.getParent();
    BasicBlock* after = block->getSingleSuccessor();
    const auto bytes = static_cast<std::int64_t>(frame_bytes_[block]);
    const std::uint32_t number = returns_->getNumCases() + 1;
    b_.SetInsertPoint(&call);
    move_top(bytes);
    fill_frame(number, SmallVector<Value*>(call.args()));
    block->getTerminator()->eraseFromParent();
    b_.SetInsertPoint(block);
    enter(layouts_[call.getCalledFunction()]);
    call.eraseFromParent();
    b_.SetInsertPoint(new_block());
    returns_->addCase(b_.getInt32(number), b_.GetInsertBlock());
    move_top(-bytes);
    b_.CreateBr(after);
  }

  void forward(Function& function) {
    b_.SetInsertPoint(BasicBlock::Create(b_.getContext(), "", &function));
    b_.SetCurrentDebugLocation(own_place(function));
    SmallVector<Value*> arguments{b_.getInt32(find(members_, &function) - members_.begin())};
    append_range(arguments, make_pointer_range(function.args()));
    arguments.resize(merged_->arg_size(), ConstantPointerNull::get(b_.getPtrTy()));
    b_.CreateCall(merged_, arguments);
    b_.CreateRetVoid();
  }

  std::vector<Function*> members_;
  llvm::Module& module_;
  Builder b_;
  std::map<const Function*, Layout> layouts_;
  DenseMap<const BasicBlock*, std::uint64_t> frame_bytes_;
  Function* merged_ = nullptr;
  Value* stack_ = nullptr;
  Value* top_ = nullptr;
  SwitchInst* starts_ = nullptr;
  SwitchInst* returns_ = nullptr;
};

}  // namespace

void remove_recursion(llvm::Module& module) {
  std::vector<std::vector<Function*>> cycles;
  {
    CallGraph graph(module);
    for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
      if (!component.hasCycle()) continue;
      std::vector<Function*>& members = cycles.emplace_back();
      for (const CallGraphNode* node : *component) members.push_back(node->getFunction());
    }
  }
  for (std::vector<Function*>& members : cycles) Cycle(std::move(members)).merge();
}

}  // namespace gpumock::engine::ir::ptx
