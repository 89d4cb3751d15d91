#include "engine/llvm/ptx/translate.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "core/support/text.hpp"
#include "engine/llvm/context.hpp"
#include "engine/llvm/ptx/module_passes.hpp"
#include "engine/llvm/ptx/step.hpp"

namespace gpumock::engine::ir::ptx {
namespace {

using device_code::cuda::Symbol;
using device_code::cuda::SymbolKind;

constexpr unsigned global_address_space = 1;
constexpr std::size_t greatest_shared_alignment = 1024;

// Without its parameters and scopes, as the source has it.
std::string plain_name_of(const std::string& symbol) {
  const std::string name = core::source_name_of(symbol);
  return name.empty() ? symbol : name;
}

const Translations& translations(bool for_reals) {
  static const auto& all = *[] {
    auto* tables = new std::array<Translations, 2>;
    for (Translations& table : *tables) {
      for (const auto add :
           {add_integer_instructions, add_bit_instructions, add_video_instructions, add_comparisons,
            add_conversions, add_moves, add_atomics, add_synchronisation, add_asynchronous_copies,
            add_matrix_instructions, add_texture_instructions, add_control_flow})
        add(table);
    }
    add_real_instructions((*tables)[1]);
    return tables;
  }();
  return all[for_reals ? 1 : 0];
}

class SourceLines {
 public:
  explicit SourceLines(llvm::Module& module) : debug_(module) {
    debug_.createCompileUnit(dwarf::DW_LANG_C99, debug_.createFile(ptx_file_name, ""), "", false,
                             "", 0, "", DICompileUnit::LineTablesOnly);
    module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
  }

  SourceLines(const SourceLines&) = delete;
  SourceLines& operator=(const SourceLines&) = delete;
  // Also for a kernel that is refused, whose temporary nodes would leak.
  ~SourceLines() { debug_.finalize(); }

  void enter(Function& function, const syntax::Definition& definition) {
    function.setSubprogram(
        own_ = make_subprogram(plain_name_of(definition.symbol->name), ptx_file_name));
    positions_.clear();
    for (const syntax::Position& position : definition.function.positions) {
      DIScope* scope = debug_.createLexicalBlockFile(own_, debug_.createFile(position.file, ""));
      if (position.caller) {
        DISubprogram*& inlined = inlined_[{position.function, position.file}];
        if (!inlined) inlined = make_subprogram(plain_name_of(position.function), position.file);
        scope = inlined;
      }
      positions_.push_back(
          DILocation::get(function.getContext(), position.line, 0, scope,
                          position.caller ? positions_[*position.caller] : nullptr));
    }
  }

  DILocation* place_of(const syntax::Instruction& instruction) const {
    return instruction.position
               ? positions_[*instruction.position]
               : DILocation::get(own_->getContext(), instruction.ptx_line, 0, own_);
  }

 private:
  DISubprogram* make_subprogram(StringRef name, StringRef path) {
    DIFile* file = debug_.createFile(path, "");
    return debug_.createFunction(file, name, "", file, 0,
                                 debug_.createSubroutineType(debug_.getOrCreateTypeArray({})), 0,
                                 DINode::FlagZero, DISubprogram::SPFlagDefinition);
  }

  DIBuilder debug_;
  DISubprogram* own_ = nullptr;
  std::vector<DILocation*> positions_;
  std::map<std::pair<std::string, std::string>, DISubprogram*> inlined_;
};

void go_on_in(Builder& b, BasicBlock* next) {
  b.CreateBr(next);
  b.SetInsertPoint(next);
}

void translate_instruction(Names& names, const syntax::Instruction& instruction, Builder& b) {
  Step step(names, instruction, b);
  const Translation translate = translations(step.has_real_type()).lookup(instruction.name);
  step.require(translate != nullptr);
  BasicBlock* after = nullptr;
  if (!instruction.guard.predicate.empty()) {
    BasicBlock* guarded = BasicBlock::Create(b.getContext(), "", &names.function);
    after = BasicBlock::Create(b.getContext(), "", &names.function);
    b.CreateCondBr(
        step.read({.name = instruction.guard.predicate, .is_negated = instruction.guard.is_negated},
                  b.getInt1Ty()),
        guarded, after);
    b.SetInsertPoint(guarded);
  }
  translate(step);
  step.finish();
  if (after) go_on_in(b, after);
}

void translate_body(const Globals& globals, const syntax::Definition& definition,
                    Function& function, SourceLines& lines) {
  lines.enter(function, definition);
  Names names(globals, definition, function);
  function.getEntryBlock().getTerminator()->eraseFromParent();
  Builder b(&function.getEntryBlock());
  go_on_in(b, BasicBlock::Create(b.getContext(), "", &function));
  for (const syntax::Instruction& instruction : definition.function.instructions) {
    if (instruction.is_label) {
      // In the order of the text, which is the order in which diverged lanes take their turns.
      auto* block = cast<BasicBlock>(names.find(instruction.name, instruction.block)->value);
      block->moveAfter(&function.back() == block ? block->getPrevNode() : &function.back());
      go_on_in(b, block);
      continue;
    }
    b.SetCurrentDebugLocation(lines.place_of(instruction));
    translate_instruction(names, instruction, b);
  }
  b.CreateRetVoid();
  EliminateUnreachableBlocks(function);
  std::vector<AllocaInst*> registers = all_of_type<AllocaInst>(function);
  std::erase_if(registers,
                [](const AllocaInst* variable) { return !isAllocaPromotable(variable); });
  DominatorTree dominators(function);
  PromoteMemToReg(registers, dominators);
  settle_nans(function);
  find_global_ids(function);
  converge_after_iterations(function);
}

class ModuleTranslator {
 public:
  ModuleTranslator(LLVMContext& context, std::span<const syntax::Definition> definitions)
      : module_("", context), globals_{definitions}, b_(context) {
    module_.setDataLayout("e-i64:64-i128:128");
    // Later passes know PTX by it.
    module_.getOrInsertFunction(address_marker, b_.getInt64Ty(), b_.getPtrTy());
  }

  engine::Module translate() {
    const syntax::Definition& kernel = globals_.definitions.front();
    device_code::KernelSignature& signature = result_.kernels.emplace_back();
    signature.name = "gpumock.kernel";
    for (const syntax::Declaration& parameter : kernel.function.parameters)
      signature.parameters.push_back({.name = std::to_string(signature.parameters.size()),
                                      .size = parameter.declarator.storage.size});
    for (const syntax::Definition& definition : globals_.definitions)
      globals_.values.push_back(declare(definition));
    translate_functions();
    remove_recursion(module_);
    std::string problems;
    if (raw_string_ostream complaints(problems); verifyModule(module_, &complaints))
      throw Unrunnable{"gpumock's compiler makes invalid code of its PTX: " +
                       StringRef(problems).split('\n').first.str()};
    raw_string_ostream stream(result_.bitcode);
    WriteBitcodeToFile(module_, stream);
    return std::move(result_);
  }

 private:
  void translate_functions() {
    SourceLines lines(module_);
    for (const auto& [definition, value] : zip(globals_.definitions, globals_.values)) {
      if (auto* function = dyn_cast_or_null<Function>(value))
        translate_body(globals_, definition, *function, lines);
    }
  }

  Constant* declare(const syntax::Definition& definition) {
    const Symbol& symbol = *definition.symbol;
    const syntax::Function& tree = definition.function;
    if (!tree.blocks.empty()) {
      // A kernel's are read through parameter_marker, and these are only counted.
      const bool is_kernel = symbol.kind == SymbolKind::kernel;
      const std::vector<Type*> parameters(
          tree.results.size() + tree.parameters.size() + (is_kernel ? 0 : 1),
          is_kernel ? static_cast<Type*>(b_.getInt8Ty()) : b_.getPtrTy());
      return Function::Create(FunctionType::get(b_.getVoidTy(), parameters, false),
                              GlobalValue::ExternalLinkage,
                              is_kernel ? result_.kernels[0].name : "ptx." + symbol.name, module_);
    }
    if (!definition.variable.empty()) {
      const std::string name = "ptx.variable." + definition.variable;
      result_.kernels[0].variables.push_back(result_.variables.size());
      result_.variables.push_back({.name = name, .size = symbol.storage.size});
      return make_variable(name, symbol.storage.size, 1, global_address_space);
    }
    if (symbol.kind != SymbolKind::shared) return nullptr;
    // All that have no size are the block's dynamic shared memory.
    const bool is_dynamic = !symbol.is_defined;
    if (is_dynamic && dynamic_shared_) return dynamic_shared_;
    Constant* variable = make_variable(
        "ptx." + shared_name_of(symbol), is_dynamic ? 0 : symbol.storage.size,
        std::min(symbol.storage.alignment, greatest_shared_alignment), local_address_space);
    if (is_dynamic) dynamic_shared_ = variable;
    return variable;
  }

  // "tile" for what is mangled from "kernel(int)::tile".
  static std::string shared_name_of(const Symbol& symbol) {
    const std::string readable = core::demangled(symbol.name.c_str());
    return readable.substr(readable.rfind(':') + 1);
  }

  Constant* make_variable(const std::string& name, std::size_t size, std::size_t alignment,
                          unsigned space) {
    Type* type = ArrayType::get(b_.getInt8Ty(), size);
    auto* variable = new GlobalVariable(module_, type, false, GlobalValue::ExternalLinkage,
                                        Constant::getNullValue(type), name, nullptr,
                                        GlobalValue::NotThreadLocal, space);
    variable->setAlignment(Align(alignment));
    return variable;
  }

  llvm::Module module_;
  Globals globals_;
  Builder b_;
  engine::Module result_;
  Constant* dynamic_shared_ = nullptr;
};

}  // namespace

Built translate_kernel(std::span<const syntax::Definition> definitions) try {
  Context context;
  return {ModuleTranslator(context, definitions).translate()};
} catch (const Unrunnable& refusal) {
  return {.log = refusal.reason};
}

}  // namespace gpumock::engine::ir::ptx
