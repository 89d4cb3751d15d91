// The steps from bitcode to machine code. compile.cpp has their order.
#pragma once

#include <llvm/Passes/PassBuilder.h>

#include "engine/llvm/kernel_function.hpp"

namespace gpumock::engine::ir {

// Runs LLVM's own passes, and gives its analyses.
class Optimiser {
 public:
  explicit Optimiser(TargetMachine& machine);

  // In the syntax of `opt -passes`.
  void run(Function& function, StringRef pipeline);
  // It lasts until the next run() or forget(), which must follow any change by hand.
  template <typename Analysis>
  typename Analysis::Result& analysis(Function& function) {
    return functions_.getResult<Analysis>(function);
  }
  void forget();

 private:
  LoopAnalysisManager loops_;
  FunctionAnalysisManager functions_;
  CGSCCAnalysisManager components_;
  ModuleAnalysisManager modules_;
  PassBuilder builder_;
};

// Gives a meaning to whatever LLVM would call undefined, and might then compile into a crash.
void define_behaviour(Function& function);
void replace_undefined_values(Function& function);
void fuse_multiply_adds(Function& function);
// Makes an access to some components of a vector touch only those.
void narrow_to_components(Function& function);

// Builds KernelFunction::function by inlining all that the kernel calls. It takes its parameters
// and variables from the State.
void gather_kernel(KernelFunction& kernel);
void expand_built_ins(KernelFunction& kernel);
// For PTX, whose addresses are integers.
void find_pointer_origins(KernelFunction& kernel, Optimiser& optimiser);
// Keeps in memory only those private variables that are indexed or pointed to.
void promote_private_variables(KernelFunction& kernel, Optimiser& optimiser);
// Its name in the source, and its size.
std::pair<std::string, std::size_t> describe_private_variable(const AllocaInst& variable);
// Puts a Marker::checked before each access.
void add_checks(KernelFunction& kernel);
// Makes a loop with no exit report a deadlock, and a polling loop yield.
void guard_waits(KernelFunction& kernel, Optimiser& optimiser);
// Puts a Marker::stalled in each loop that may iterate with nothing changing.
void stop_stalled_loops(KernelFunction& kernel, Optimiser& optimiser);
// Tells the plan how each access counts in the race check, and the runtime of each fence.
void describe_sharing(KernelFunction& kernel, Optimiser& optimiser);
// One thread runs all of a group, so its atomics in local memory need no locked instruction.
void weaken_group_atomics(KernelFunction& kernel);
void link_library(KernelFunction& kernel);

// Drops the checks that cannot fail and leave no footprint.
void drop_needless_checks(KernelFunction& kernel, Optimiser& optimiser);
// Replaces objects, exchanges and private variables by addresses.
void place_memory(KernelFunction& kernel);
// Turns each suspension into a return, from which the function can go on when it is called again.
void make_resumable(KernelFunction& kernel, Optimiser& optimiser);
// Wraps the function in loops over the work-items of a tile. Returns the functions that replace it,
// for the passes below.
std::vector<Function*> make_entry(KernelFunction& kernel);
// Gives loops an unchecked copy, whose accesses are checked in advance for many iterations at once.
void hoist_checks(KernelFunction& kernel, Optimiser& optimiser);
// Lets long loops be interrupted, and carries out each Marker::stalled.
void guard_loops(KernelFunction& kernel, Optimiser& optimiser);
void lower_checks(KernelFunction& kernel);

inline constexpr const char* entry_name = "gpumock.entry";
// A loop with no more iterations than this, and none inside it, is short enough to need no guard.
inline constexpr std::uint64_t longest_unguarded_loop = 16'384;

}  // namespace gpumock::engine::ir
