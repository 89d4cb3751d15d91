#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {

Optimiser::Optimiser(TargetMachine& machine) : builder_(&machine) {
  builder_.registerModuleAnalyses(modules_);
  builder_.registerCGSCCAnalyses(components_);
  builder_.registerFunctionAnalyses(functions_);
  builder_.registerLoopAnalyses(loops_);
  builder_.crossRegisterProxies(loops_, functions_, components_, modules_);
}

void Optimiser::run(Function& function, StringRef pipeline) {
  FunctionPassManager passes;
  cantFail(builder_.parsePassPipeline(passes, pipeline));
  forget();
  passes.run(function, functions_);
}

void Optimiser::forget() {
  loops_.clear();
  functions_.clear();
}

}  // namespace gpumock::engine::ir
