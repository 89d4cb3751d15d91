#include "engine/llvm/compile.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <mutex>

#include "core/support/immortal.hpp"
#include "engine/llvm/amdgpu/translate.hpp"
#include "engine/llvm/context.hpp"
#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

constexpr unsigned most_unrolled_iterations = 32;
constexpr unsigned most_unrolled_instructions = 1500;
constexpr int unrolling_rounds = 3;

const orc::JITTargetMachineBuilder& host_machine() {
  static const auto& machine = *[] {
    auto* host =
        new orc::JITTargetMachineBuilder(cantFail(orc::JITTargetMachineBuilder::detectHost()));
    std::vector<std::string> features = host->getFeatures().getFeatures();
    std::ranges::sort(features);
    host->setFeatures(join(features, ","))
        .setRelocationModel(Reloc::PIC_)
        .setCodeModel(CodeModel::Small);
    host->getOptions().TrapUnreachable = true;
    return host;
  }();
  return machine;
}

// Making one takes longer than compiling a small kernel, and one serves one thread at a time.
class BorrowedMachine {
 public:
  explicit BorrowedMachine(bool optimises)
      : spare_(core::immortal<Spares>()[optimises ? 1 : 0]), machine_(spare_.exchange(nullptr)) {
    if (!machine_)
      machine_ =
          cantFail(orc::JITTargetMachineBuilder(host_machine())
                       .setCodeGenOptLevel(optimises ? CodeGenOpt::Default : CodeGenOpt::None)
                       .createTargetMachine());
  }
  BorrowedMachine(const BorrowedMachine&) = delete;
  BorrowedMachine& operator=(const BorrowedMachine&) = delete;
  ~BorrowedMachine() { machine_.reset(spare_.exchange(machine_.release())); }

  TargetMachine& operator*() const { return *machine_; }

 private:
  struct Spares : std::array<std::atomic<TargetMachine*>, 2> {};

  std::atomic<TargetMachine*>& spare_;
  std::unique_ptr<TargetMachine> machine_;
};

// Then private arrays become registers, and a loop over work-items has no loop inside it.
bool mark_short_loops(Function& function, Optimiser& optimiser) {
  ScalarEvolution& evolution = optimiser.analysis<ScalarEvolutionAnalysis>(function);
  bool has_marked = false;
  for (Loop* loop : optimiser.analysis<LoopAnalysis>(function).getLoopsInPreorder()) {
    const unsigned iterations = evolution.getSmallConstantTripCount(loop);
    std::size_t size = 0;
    for (const BasicBlock* block : loop->blocks()) size += block->size();
    const bool is_short = loop->isInnermost() && iterations != 0 &&
                          iterations <= most_unrolled_iterations &&
                          size * iterations <= most_unrolled_instructions;
    loop->setLoopID(nullptr);
    addStringMetadataToLoop(loop, is_short ? "llvm.loop.unroll.full" : "llvm.loop.unroll.disable");
    has_marked = has_marked || is_short;
  }
  return has_marked;
}

void simplify_work_item(KernelFunction& kernel, Optimiser& optimiser) {
  Function& function = *kernel.function;
  optimiser.run(function, "instcombine,simplifycfg,loop-mssa(loop-rotate,licm)");
  for (int round = 0;; ++round) {
    drop_needless_checks(kernel, optimiser);
    optimiser.run(function, "sroa,early-cse<memssa>,instcombine,simplifycfg,loop-simplify");
    if (round == unrolling_rounds || !mark_short_loops(function, optimiser)) break;
    optimiser.run(function, "loop(loop-unroll-full),instcombine,simplifycfg");
  }
}

// A row of a group is seldom longer than a few vectors, so none of it should be left to a scalar
// loop.
void shape_vector_loops(Function& function, Optimiser& optimiser) {
  Type* points = FixedVectorType::get(Type::getInt16Ty(function.getContext()), 16);
  const bool has_masks =
      optimiser.analysis<TargetIRAnalysis>(function).isLegalMaskedStore(points, Align(1));
  for (Loop* loop : optimiser.analysis<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (!loop->isInnermost()) continue;
    addStringMetadataToLoop(loop, "llvm.loop.interleave.count", 1);
    if (has_masks) addStringMetadataToLoop(loop, "llvm.loop.vectorize.predicate.enable", 1);
  }
}

void polish(Function& entry, Optimiser& optimiser) {
  optimiser.run(entry,
                "early-cse<memssa>,simplifycfg,loop-mssa(licm,simple-loop-unswitch<nontrivial>),"
                "simplifycfg,instcombine,loop-mssa(licm),loop(indvars,loop-deletion)");
  shape_vector_loops(entry, optimiser);
  optimiser.run(entry, "loop-vectorize,instcombine,simplifycfg,loop-mssa(licm)");
}

// LLVM has no code for some of its own functions on halves, and makes such calls as it optimises.
void compute_halves_as_floats(Function& function) {
  for (IntrinsicInst* call : all_of_type<IntrinsicInst>(function)) {
    Type* type = call->getType();
    if (!type->getScalarType()->isHalfTy() ||
        any_of(call->args(), [&](const Value* argument) { return argument->getType() != type; }))
      continue;
    Builder b(call);
    Type* wide = type->getWithNewType(b.getFloatTy());
    SmallVector<Value*> arguments;
    for (Value* argument : call->args()) arguments.push_back(b.CreateFPExt(argument, wide));
    replace(call,
            b.CreateFPTrunc(b.CreateIntrinsic(call->getIntrinsicID(), wide, arguments), type));
  }
}

void finish_entry(KernelFunction& kernel, Function& entry, Optimiser& optimiser) {
  kernel.function = &entry;
  // It has it from the code that was inlined, and would keep its loops from being vectorised.
  entry.removeFnAttr(Attribute::NullPointerIsValid);
  if (kernel.request.optimises) {
    optimiser.run(entry,
                  "early-cse,instcombine,simplifycfg,adce,loop-mssa(licm),loop-simplify,lcssa");
    hoist_checks(kernel, optimiser);
    optimiser.run(entry, "instcombine,adce,loop-simplify");
  }
  guard_loops(kernel, optimiser);
  lower_checks(kernel);
  if (kernel.request.optimises) {
    polish(entry, optimiser);
  } else {
    optimiser.run(entry, "early-cse,adce");
  }
  compute_halves_as_floats(entry);
}

// All variants go the same way up to the checks, so that they make the same accesses. Their sites
// may still differ, where the size of a group decides a branch.
void transform(KernelFunction& kernel, Optimiser& optimiser) {
  gather_kernel(kernel);
  amdgpu::finish_kernel(kernel);
  expand_built_ins(kernel);
  find_pointer_origins(kernel, optimiser);
  promote_private_variables(kernel, optimiser);
  optimiser.run(*kernel.function, "early-cse,simplifycfg,adce");
  add_checks(kernel);
  guard_waits(kernel, optimiser);
  stop_stalled_loops(kernel, optimiser);
  describe_sharing(kernel, optimiser);
  weaken_group_atomics(kernel);
  StripDebugInfo(kernel.module);
  kernel.plan.instructions = kernel.function->getInstructionCount();

  link_library(kernel);
  if (kernel.may_change_layout()) simplify_work_item(kernel, optimiser);
  place_memory(kernel);
  make_resumable(kernel, optimiser);
  if (kernel.plan.has_suspensions()) optimiser.run(*kernel.function, "early-cse,adce");
  for (Function* entry : make_entry(kernel)) finish_entry(kernel, *entry, optimiser);
}

// What the kernel was not found to use must need no symbol.
void remove_unused(llvm::Module& module) {
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) alias.eraseFromParent();
  for (bool has_removed = true; std::exchange(has_removed, false);) {
    for (GlobalObject& symbol : make_early_inc_range(module.global_objects())) {
      symbol.removeDeadConstantUsers();
      symbol.setComdat(nullptr);
      if (symbol.getName() == entry_name) continue;
      if (!symbol.isDeclaration()) symbol.setLinkage(GlobalValue::InternalLinkage);
      if (!symbol.use_empty()) continue;
      symbol.eraseFromParent();
      has_removed = true;
    }
  }
  module.setModuleInlineAsm("");
}

// Unoptimised code may give each value a slot of its own.
std::size_t stack_bound_of(const llvm::Module& module) {
  std::size_t bytes = 0;
  for (const Function& function : module) {
    for (const Instruction& instruction : instructions(function)) {
      if (instruction.getType()->isSized())
        bytes += 2 * alignTo(module.getDataLayout().getTypeAllocSize(instruction.getType()), 8);
    }
  }
  return bytes;
}

std::string emit_object_code(llvm::Module& module, TargetMachine& machine) {
  std::string problems;
  raw_string_ostream complaints(problems);
  if (verifyModule(module, &complaints))
    throw Unrunnable{"gpumock's compiler makes invalid code of it: " +
                     StringRef(problems).split('\n').first.str()};
  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, CGFT_ObjectFile, /*DisableVerify=*/true);
  passes.run(module);
  return object.str().str();
}

}  // namespace

const std::string& host_description() {
  static const auto& text =
      *new std::string(host_machine().getCPU() + host_machine().getFeatures().getString());
  return text;
}

CompiledKernel compile_kernel(const KernelRequest& request) try {
  Context context;
  auto read = getLazyBitcodeModule(MemoryBufferRef(request.bitcode, ""), context);
  if (!read) return {"its code is damaged: " + toString(read.takeError())};
  llvm::Module& module = **read;
  const BorrowedMachine machine(request.optimises);
  module.setTargetTriple((*machine).getTargetTriple().str());
  module.setDataLayout((*machine).createDataLayout());
  KernelFunction kernel(module, request);
  {
    Optimiser optimiser(*machine);
    transform(kernel, optimiser);
  }
  remove_unused(module);
  kernel.plan.stack_bytes = stack_bound_of(module);
  std::string object_code = emit_object_code(module, *machine);
  return {context.errors, std::move(kernel.plan), std::move(object_code)};
} catch (const Unrunnable& refusal) {
  return {refusal.reason};
}

}  // namespace gpumock::engine::ir
