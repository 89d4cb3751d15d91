// A kernel that uses its ids only as blockIdx * blockDim + threadIdx cannot tell one block from
// another, and so runs as one long loop.
#include <llvm/Transforms/Utils/Local.h>

#include "engine/llvm/ptx/module_passes.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

// The axis, if the value is that function's result. Ids and sizes are the same with either
// extension.
Value* axis_of(Value* value, StringRef function) {
  if (isa<ZExtInst, SExtInst>(value)) value = cast<CastInst>(value)->getOperand(0);
  const auto* call = dyn_cast<CallInst>(value);
  return call && call->getCalledOperand()->getName() == function ? call->getArgOperand(0) : nullptr;
}

bool is_start_of_block(Value* value, const Value* axis) {
  const auto* product = dyn_cast<BinaryOperator>(value);
  if (!product || product->getOpcode() != Instruction::Mul) return false;
  return any_of(ArrayRef<unsigned>{0, 1}, [&](unsigned side) {
    return axis_of(product->getOperand(side), "get_group_id") == axis &&
           axis_of(product->getOperand(1 - side), "get_enqueued_local_size") == axis;
  });
}

}  // namespace

void find_global_ids(Function& function) {
  SmallVector<WeakTrackingVH> replaced;
  for (BinaryOperator* sum : all_of_type<BinaryOperator>(function)) {
    if (sum->getOpcode() != Instruction::Add) continue;
    for (const unsigned side : {0, 1}) {
      Value* axis = axis_of(sum->getOperand(side), "get_local_id");
      if (!axis || !is_start_of_block(sum->getOperand(1 - side), axis)) continue;
      FunctionType* type = FunctionType::get(sum->getType(), axis->getType(), false);
      sum->replaceAllUsesWith(Builder(sum).CreateCall(
          type, function.getParent()->getOrInsertFunction("get_global_id", type).getCallee(),
          axis));
      replaced.push_back(sum);
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
  for (CallInst* call : all_of_type<CallInst>(function)) {
    if (call->use_empty() && (axis_of(call, "get_group_id") || axis_of(call, "get_local_id")))
      call->eraseFromParent();
  }
}

}  // namespace gpumock::engine::ir::ptx
