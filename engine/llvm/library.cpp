// The functions that come from libclc. They touch no memory of the kernel's, so they need no
// checks.
#include <fmt/core.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "engine/llvm/built_ins.hpp"
#include "engine/llvm/passes.hpp"
#include "engine/toolchain.hpp"

namespace gpumock::engine::ir {
namespace {

constexpr StringLiteral library_attribute = "gpumock-libclc";
// A call of a longer one costs little beside its body.
constexpr unsigned longest_inlined_function = 80;

std::string mangled(Type* type) {
  if (type->isPointerTy()) return "Pi";
  const char letter = type->isIntOrIntVectorTy()           ? 'i'
                      : type->getScalarType()->isFloatTy() ? 'f'
                                                           : 'd';
  return type->isVectorTy() ? fmt::format("Dv{}_{}", elements_in(type), letter)
                            : std::string(1, letter);
}

std::unique_ptr<llvm::Module> open_libclc(const llvm::Module& user) {
  const std::string& path = toolchain().libclc;
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    throw Unrunnable{fmt::format("it needs libclc's {}: {}", path, file.getError().message())};
  auto library = getOwningLazyBitcodeModule(std::move(*file), user.getContext(),
                                            /*ShouldLazyLoadMetadata=*/true);
  if (!library)
    throw Unrunnable{
        fmt::format("libclc's {} cannot be read: {}", path, toString(library.takeError()))};
  // This build of it has nothing of NVIDIA's in the functions that are used.
  (*library)->setTargetTriple(user.getTargetTriple());
  (*library)->setDataLayout(user.getDataLayout());
  return std::move(*library);
}

// libclc assumes a GPU with no fused multiply-add and no subnormal floats.
void adapt_to_processor(Function& function) {
  function.setAttributes({});
  function.setCallingConv(CallingConv::C);
  for (CallInst* call : all_of_type<CallInst>(function)) {
    Builder b(call);
    const StringRef callee = call->getCalledOperand()->getName();
    call->setCallingConv(CallingConv::C);
    call->removeFnAttr(Attribute::Convergent);
    if (callee.contains("__clc_sw_fma")) {
      replace(call, multiply_add(b, call->getArgOperand(0), call->getArgOperand(1),
                                 call->getArgOperand(2)));
    } else if (callee.endswith("_subnormals_supported")) {
      replace(call, b.getTrue());
    }
  }
  fuse_multiply_adds(function);
}

}  // namespace

Value* call_libclc(Builder& b, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  std::string symbol = fmt::format("_Z{}{}", name.size(), name.str());
  SmallVector<Type*> types;
  for (Value* argument : arguments) {
    Type* type = argument->getType();
    symbol += type->isVectorTy() && is_contained(types, type) ? "S_" : mangled(type);
    types.push_back(type);
  }
  // One of that name may be there, as the kernel's own declaration or definition.
  llvm::Module& module = *b.GetInsertBlock()->getModule();
  FunctionCallee callee =
      module.getOrInsertFunction(symbol, FunctionType::get(result, types, false));
  cast<Function>(callee.getCallee())->addFnAttr(library_attribute);
  CallInst* call = b.CreateCall(callee, arguments);
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  if (!types.back()->isPointerTy()) call->setDoesNotAccessMemory();
  return call;
}

void link_library(KernelFunction& kernel) {
  llvm::Module& module = kernel.module;
  std::vector<std::string> wanted;
  for (Function& function : make_early_inc_range(module)) {
    function.removeDeadConstantUsers();
    if (function.use_empty() && !function.getName().startswith("gpumock.")) {
      function.eraseFromParent();
    } else if (function.hasFnAttribute(library_attribute)) {
      wanted.push_back(function.getName().str());
    }
  }
  if (wanted.empty()) return;
  // The kernel's own have become objects, and may have the library's names.
  for (GlobalVariable& variable : module.globals()) variable.setName("gpumock.variable");
  if (Linker::linkModules(module, open_libclc(module), Linker::LinkOnlyNeeded))
    throw Unrunnable{"libclc cannot be linked with it"};
  for (Function& function : module) {
    if (function.isDeclaration() || &function == kernel.function) continue;
    function.setLinkage(GlobalValue::InternalLinkage);
    function.setVisibility(GlobalValue::DefaultVisibility);
    adapt_to_processor(function);
  }
  for (const std::string& name : wanted) {
    if (module.getFunction(name)->isDeclaration())
      throw Unrunnable{fmt::format("libclc does not have \"{}\"", demangle(name))};
  }
  for (CallInst* call : kernel.may_change_layout() ? all_of_type<CallInst>(*kernel.function)
                                                   : std::vector<CallInst*>()) {
    Function* callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() || callee->size() != 1 ||
        callee->getInstructionCount() > longest_inlined_function ||
        !all_of_type<AllocaInst>(*callee).empty())
      continue;
    InlineFunctionInfo info;
    InlineFunction(*call, info);
  }
}

}  // namespace gpumock::engine::ir
