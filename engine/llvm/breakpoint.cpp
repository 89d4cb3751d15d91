#include "engine/llvm/breakpoint.hpp"

#include <llvm/ExecutionEngine/MCJIT.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>

namespace gpumock::engine::ir {

core::Breakpoint make_breakpoint(const core::Frames& frames) {
  // Neither is ever destroyed, since the debugger may look at any time.
  auto& context = *new llvm::LLVMContext;
  auto module = std::make_unique<llvm::Module>("kernel", context);
  module->addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  llvm::IRBuilder<> b(context);
  auto* function =
      llvm::Function::Create(llvm::FunctionType::get(b.getVoidTy(), false),
                             llvm::Function::ExternalLinkage, "gpumock_kernel", *module);
  function->setUWTableKind(llvm::UWTableKind::Default);

  llvm::DIBuilder debug(*module);
  debug.createCompileUnit(llvm::dwarf::DW_LANG_C99, debug.createFile(frames.back()->file, ""),
                          "gpumock", false, "", 0);
  llvm::DILocation* place = nullptr;
  for (const core::SharedFrame& frame : llvm::reverse(frames)) {
    llvm::DIFile* file = debug.createFile(frame->file, "");
    llvm::DISubprogram* scope = debug.createFunction(
        file, frame->function, "", file, frame->line,
        debug.createSubroutineType(debug.getOrCreateTypeArray({})), frame->line,
        llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition);
    if (!place) function->setSubprogram(scope);
    place = llvm::DILocation::get(context, frame->line, 0, scope, place);
  }
  debug.finalize();

  b.SetInsertPoint(llvm::BasicBlock::Create(context, "", function));
  b.SetCurrentDebugLocation(place);
  b.CreateIntrinsic(llvm::Intrinsic::debugtrap, {}, {});
  b.CreateRetVoid();
  // Unlike ORC, MCJIT tells debuggers of its code by itself.
  llvm::ExecutionEngine* engine =
      llvm::EngineBuilder(std::move(module)).setOptLevel(llvm::CodeGenOpt::None).create();
  return engine ? reinterpret_cast<core::Breakpoint>(engine->getFunctionAddress("gpumock_kernel"))
                : nullptr;
}

}  // namespace gpumock::engine::ir
