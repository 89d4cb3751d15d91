// The engine inlines everything, so no call may be left that goes through a pointer or recurses.
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "engine/llvm/amdgpu/lowering.hpp"
#include "engine/llvm/ptx/module_passes.hpp"

namespace gpumock::engine::ir::amdgpu {
namespace {

// No memory lies at these addresses. A pointer to a member function needs them to be even.
constexpr std::uint64_t first_function_address = 0x100;
constexpr std::uint64_t function_address_step = 8;

using Addresses = std::vector<std::pair<Function*, std::uint64_t>>;

Addresses number_functions(llvm::Module& module) {
  Addresses addresses;
  for (Function& function : module) {
    function.removeDeadConstantUsers();
    if (!function.hasAddressTaken()) continue;
    const std::uint64_t address = first_function_address + function_address_step * addresses.size();
    addresses.emplace_back(&function, address);
    function.replaceUsesWithIf(
        ConstantExpr::getIntToPtr(Builder(module.getContext()).getInt64(address),
                                  function.getType()),
        [](const Use& use) {
          const auto* call = dyn_cast<CallBase>(use.getUser());
          return !call || !call->isCallee(&use);
        });
  }
  return addresses;
}

void switch_over_callees(CallInst& call, const Addresses& addresses) {
  BasicBlock* before = call.getParent();
  BasicBlock* after = before->splitBasicBlock(&call);
  const auto new_block = [&] {
    return BasicBlock::Create(call.getContext(), "", before->getParent(), after);
  };
  Builder b(&call);
  PHINode* result = call.use_empty() ? nullptr : b.CreatePHI(call.getType(), 0);
  before->getTerminator()->eraseFromParent();
  b.SetInsertPoint(before);
  SwitchInst* choice =
      b.CreateSwitch(b.CreatePtrToInt(call.getCalledOperand(), b.getInt64Ty()), new_block());
  b.SetInsertPoint(choice->getDefaultDest());
  b.CreateUnreachable();
  for (const auto& [callee, address] : addresses) {
    if (callee->getFunctionType() != call.getFunctionType()) continue;
    b.SetInsertPoint(new_block());
    choice->addCase(b.getInt64(address), b.GetInsertBlock());
    Value* value = b.CreateCall(callee, SmallVector<Value*>(call.args()));
    if (result) result->addIncoming(value, b.GetInsertBlock());
    b.CreateBr(after);
  }
  if (result) call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

// remove_recursion() tells the functions of a cycle apart by their debug information.
void give_subprogram(Function& function) {
  if (function.getSubprogram()) return;
  llvm::Module& module = *function.getParent();
  DIBuilder debug(module);
  DIFile* file = debug.createFile("", "");
  debug.createCompileUnit(dwarf::DW_LANG_C99, debug.createFile("<bitcode>", ""), "", false, "", 0,
                          "", DICompileUnit::LineTablesOnly);
  function.setSubprogram(
      debug.createFunction(file, function.getName(), "", file, 0,
                           debug.createSubroutineType(debug.getOrCreateTypeArray({})), 0,
                           DINode::FlagZero, DISubprogram::SPFlagDefinition));
  debug.finalize();
  if (!module.getModuleFlag("Debug Info Version"))
    module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
}

// It also wants pointers to the arguments, and then to the result. The function that is left only
// calls one that takes those.
void pass_through_memory(Function& function) {
  Builder b(function.getContext());
  Type* result_type = function.getReturnType();
  Function& inner = *Function::Create(
      FunctionType::get(b.getVoidTy(), SmallVector<Type*>(function.arg_size() + 1, b.getPtrTy()),
                        false),
      GlobalValue::ExternalLinkage, function.getName() + ".body", function.getParent());
  inner.getBasicBlockList().splice(inner.end(), function.getBasicBlockList());
  inner.setSubprogram(function.getSubprogram());
  function.setSubprogram(nullptr);
  give_subprogram(inner);
  b.SetInsertPoint(&inner.getEntryBlock(), inner.getEntryBlock().begin());
  for (Argument& parameter : function.args())
    parameter.replaceAllUsesWith(
        b.CreateLoad(parameter.getType(), inner.getArg(parameter.getArgNo())));
  for (ReturnInst* end : all_of_type<ReturnInst>(inner)) {
    Builder last(end);
    if (end->getReturnValue())
      last.CreateStore(end->getReturnValue(), &*std::prev(inner.arg_end()));
    last.CreateRetVoid();
    end->eraseFromParent();
  }
  for (CallInst* call : all_of_type<CallInst>(inner)) {
    if (!call->getDebugLoc())
      call->setDebugLoc(DILocation::get(b.getContext(), 0, 0, inner.getSubprogram()));
  }

  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", &function));
  SmallVector<Value*> places;
  for (const Argument& parameter : function.args())
    places.push_back(b.CreateAlloca(parameter.getType()));
  Value* result =
      places.emplace_back(b.CreateAlloca(result_type->isVoidTy() ? b.getInt8Ty() : result_type));
  for (Argument& parameter : function.args())
    b.CreateStore(&parameter, places[parameter.getArgNo()]);
  b.CreateCall(&inner, places);
  result_type->isVoidTy() ? b.CreateRetVoid() : b.CreateRet(b.CreateLoad(result_type, result));
}

void loop_instead_of_recursion(llvm::Module& module) {
  std::vector<Function*> recursive;
  {
    CallGraph graph(module);
    for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
      if (!component.hasCycle()) continue;
      for (const CallGraphNode* node : *component) recursive.push_back(node->getFunction());
    }
  }
  if (recursive.empty()) return;
  for (Function* function : recursive) pass_through_memory(*function);
  for (Function* function : recursive) {
    for (User* user : SmallVector<User*>(function->users())) {
      InlineFunctionInfo info;
      InlineFunction(*cast<CallBase>(user), info, nullptr, /*InsertLifetime=*/false);
    }
  }
  ptx::remove_recursion(module);
}

}  // namespace

void make_calls_direct(llvm::Module& module) {
  const Addresses addresses = number_functions(module);
  for (Function& function : module) {
    for (CallInst* call : all_of_type<CallInst>(function)) {
      if (!call->isInlineAsm() && !isa<Function>(call->getCalledOperand()))
        switch_over_callees(*call, addresses);
    }
  }
  loop_instead_of_recursion(module);
}

}  // namespace gpumock::engine::ir::amdgpu
