// Each piece of work has one of LLVM's contexts to itself, so that threads share nothing and
// nothing piles up.
#pragma once

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/raw_ostream.h>

namespace gpumock::engine::ir {

class Context : public llvm::LLVMContext {
 public:
  Context() {
    setOpaquePointers(true);
    // By default, LLVM would print an error and end the process.
    setDiagnosticHandlerCallBack(
        [](const llvm::DiagnosticInfo& message, void* self) {
          if (message.getSeverity() != llvm::DS_Error) return;
          llvm::raw_string_ostream stream(static_cast<Context*>(self)->errors);
          llvm::DiagnosticPrinterRawOStream printer(stream);
          message.print(printer);
        },
        this);
  }

  std::string errors;
};

}  // namespace gpumock::engine::ir
