#include "engine/llvm/link.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/Linker/Linker.h>

#include "engine/llvm/context.hpp"
#include "engine/llvm/describe.hpp"
#include "engine/llvm/kernel_function.hpp"

namespace gpumock::engine::ir {
namespace {

using device_code::spirv::InlinedLines;
using device_code::spirv::SourceLine;

// Turns the calls that make_plain() has put in for source lines into debug information.
class LineTable {
 public:
  LineTable(llvm::Module& module, std::span<const InlinedLines> lines)
      : lines_(lines), debug_(module) {
    debug_.createCompileUnit(dwarf::DW_LANG_OpenCL, debug_.createFile("<SPIR-V>", ""), "", false,
                             "", 0, "", DICompileUnit::LineTablesOnly);
    module.setModuleFlag(
        llvm::Module::Warning, "Debug Info Version",
        ConstantAsMetadata::get(Builder(module.getContext()).getInt32(DEBUG_METADATA_VERSION)));
    for (Function& function : module) add_lines(function);
    debug_.finalize();
  }

 private:
  DISubprogram* make_subprogram(const SourceLine& line) {
    DIFile* file = debug_.createFile(line.file, "");
    return debug_.createFunction(file, line.function, "", file, 0, debug_.createSubroutineType({}),
                                 0, DINode::FlagZero, DISubprogram::SPFlagDefinition);
  }

  DILocation* location_in(Function& function, const InlinedLines& stack) {
    if (!function.getSubprogram()) function.setSubprogram(make_subprogram(stack.back()));
    DILocation* location = nullptr;
    for (const SourceLine& line : reverse(stack)) {
      DISubprogram*& inlined = inlined_[{line.function, line.file}];
      if (location && !inlined) inlined = make_subprogram(line);
      DILocalScope* scope = debug_.createLexicalBlockFile(
          location ? inlined : function.getSubprogram(), debug_.createFile(line.file, ""));
      location = DILocation::get(function.getContext(), line.line, 0, scope, location);
    }
    return location;
  }

  void add_lines(Function& function) {
    DILocation* current = nullptr;
    for (Instruction* instruction : all_of_type<Instruction>(function)) {
      const auto* call = dyn_cast<CallInst>(instruction);
      if (!call ||
          call->getCalledOperand()->getName() != StringRef(device_code::spirv::line_function)) {
        instruction->setDebugLoc(current);
        continue;
      }
      if (const auto* index = dyn_cast<ConstantInt>(call->getArgOperand(0));
          index && index->getZExtValue() < lines_.size())
        current = location_in(function, lines_[index->getZExtValue()]);
      instruction->eraseFromParent();
    }
    for (CallInst* call :
         function.getSubprogram() ? all_of_type<CallInst>(function) : std::vector<CallInst*>()) {
      if (!call->getDebugLoc())
        call->setDebugLoc(DILocation::get(function.getContext(), 0, 0, function.getSubprogram()));
    }
  }

  std::span<const InlinedLines> lines_;
  DIBuilder debug_;
  std::map<std::pair<std::string, std::string>, DISubprogram*> inlined_;
};

void tidy(llvm::Module& module) {
  for (GlobalValue& symbol : module.global_values()) {
    // Drivers take an inline function of C99 for a definition.
    if (symbol.hasAvailableExternallyLinkage()) symbol.setLinkage(GlobalValue::LinkOnceODRLinkage);
    // The linker would drop one that nothing calls.
    if (const auto* function = dyn_cast<Function>(&symbol);
        function && function->getCallingConv() == CallingConv::SPIR_KERNEL &&
        symbol.hasLinkOnceLinkage())
      symbol.setLinkage(GlobalValue::WeakODRLinkage);
    if (!symbol.hasName()) symbol.setName("unnamed");
  }
}

}  // namespace

Built link_modules(std::span<const std::string_view> bitcodes,
                   std::span<const InlinedLines> lines) try {
  Context context;
  std::unique_ptr<llvm::Module> whole;
  for (const std::string_view bitcode : bitcodes) {
    auto part = parseBitcodeFile(MemoryBufferRef(bitcode, ""), context);
    if (!part) return {.log = "error: the code is damaged: " + toString(part.takeError()) + '\n'};
    tidy(**part);
    if (!whole) {
      whole = std::move(*part);
    } else if (Linker::linkModules(*whole, std::move(*part))) {
      return {.log = "error: " + context.errors + '\n'};
    }
  }
  if (!lines.empty()) LineTable(*whole, lines);
  engine::Module module{describe_module(*whole)};
  raw_string_ostream stream(module.bitcode);
  WriteBitcodeToFile(*whole, stream);
  return {std::move(module)};
} catch (const Unrunnable& refusal) {
  return {.log = "error: " + refusal.reason + '\n'};
}

}  // namespace gpumock::engine::ir
