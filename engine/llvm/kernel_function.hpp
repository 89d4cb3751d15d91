// A kernel on its way from a front end's bitcode to machine code: one function that runs one
// work-item, and the plan that grows beside it.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <map>

#include "engine/abi.hpp"
#include "engine/plan.hpp"

namespace gpumock::engine::ir {

using namespace llvm;  // NOLINT(google-build-using-namespace)
using Builder = IRBuilder<>;

// As SPIR numbers them.
inline constexpr unsigned constant_address_space = 2;
inline constexpr unsigned local_address_space = 3;

// Thrown for a kernel that cannot run. The reason follows "because".
struct Unrunnable {
  std::string reason;
};

// Placeholder calls, which later passes replace with real code.
enum class Marker : std::uint8_t {
  local_id,  // i32 (i32 axis): within the tile; linear_axis gives the work-item's index
  object,    // ptr (i32 number): a pointer parameter's value, or the address of a variable
  checked,   // ptr (the operands below): where to make an access
  suspend,   // void (i32 point)
  stalled,   // void (i1, i32 site, i32 item): if so, the loop can never end
  exchange,  // ptr (): the work-item's abi::Exchange
  opaque,    // ptr (ptr): the same pointer, which no pass may see through
  count,
};
inline constexpr unsigned linear_axis = 3;

// A call of Marker::checked.
struct Check {
  CallInst* call;

  Value* address() const { return call->getArgOperand(0); }
  Value* bytes() const { return call->getArgOperand(1); }
  Value* base() const { return call->getArgOperand(2); }    // null if it is one of several objects
  Value* object() const { return call->getArgOperand(3); }  // for a private variable, its size
  std::uint32_t site() const { return cast<ConstantInt>(call->getArgOperand(4))->getZExtValue(); }
  Value* item() const { return call->getArgOperand(5); }
};

inline std::uint64_t number_in(const CallInst& marker) {
  return cast<ConstantInt>(marker.getArgOperand(0))->getZExtValue();
}

// The function's instructions of type T, as a list that stays valid while the function changes.
template <typename T>
std::vector<T*> all_of_type(Function& function) {
  std::vector<T*> found;
  for (Instruction& instruction : instructions(function)) {
    if (auto* wanted = dyn_cast<T>(&instruction)) found.push_back(wanted);
  }
  return found;
}

inline void replace(Instruction* old, Value* with) {
  old->replaceAllUsesWith(with);
  old->eraseFromParent();
}

class KernelFunction {
 public:
  KernelFunction(llvm::Module& its_module, const KernelRequest& its_request);

  Function& marker(Marker which) const { return *markers_[static_cast<int>(which)]; }
  bool is(const Value* value, Marker which) const;
  std::vector<CallInst*> calls_of(Marker which) const;

  // The first parameter is the abi::State, and the attributes say what is known of it.
  Function& make_function(StringRef name, Type* result, unsigned more_parameters) const;
  // Loads a value that generated code never changes.
  LoadInst* load_constant(Builder& b, Type* type, Value* base, std::size_t offset) const;
  Value* load_state(Builder& b, Type* type, std::size_t offset) const;
  static Value* in_state(Builder& b, std::size_t offset);
  Value* local_id(Builder& b, unsigned axis) const;
  Value* tile_size(Builder& b, unsigned axis) const;
  Value* tile_items(Builder& b) const;
  Value* region(Builder& b, Value* object) const;
  CallInst* call_service(Builder& b, abi::Service service, Type* result,
                         ArrayRef<Value*> arguments) const;
  static bool calls(const Instruction& instruction, abi::Service service);

  // These record the builder's current source location.
  std::uint32_t add_site(const Builder& b, Site site);
  void stop(Builder& b, Site::Kind why);
  void suspend(Builder& b, Point point);

  // Accesses with different tags never overlap, unless one tag is the other's parent. An access
  // with any tag is not checked: it is gpumock's own, or has its check already.
  MDNode* tag(const Twine& name, bool is_kernel_data = false) const;
  MDNode* any_kernel_data() const;
  MDNode* bookkeeping() const { return tag("bookkeeping"); }
  template <typename Access>
  Access* as_own(Access* access) const {
    access->setMetadata(LLVMContext::MD_tbaa, bookkeeping());
    return access;
  }

  // Optimised code for groups of any size lays out its memory as cheap code does, so that it can
  // take over a group that is under way.
  bool may_change_layout() const {
    return request.optimises && (request.tile[0] != 0 || !plan.needs_groups);
  }

  std::uint32_t first_variable() const { return 1 + request.signature->parameters.size(); }
  std::uint32_t first_local_variable() const { return first_variable() + request.variables.size(); }
  Space space_of(std::uint32_t object) const;

  llvm::Module& module;
  const KernelRequest& request;
  Plan plan;
  // At first `i32 (ptr state, i32 point)`, which returns the next point. Later each abi::Entry in
  // turn.
  Function* function = nullptr;
  std::map<std::uint32_t, Constant*> constant_objects;  // with their values

 private:
  std::uint32_t location_of(const DebugLoc& place);
  std::string text_of(const DILocation& place);

  Function* markers_[static_cast<int>(Marker::count)];
  std::map<std::tuple<const void*, unsigned, const void*>, std::uint32_t> locations_;
  std::map<const DIFile*, SmallVector<StringRef, 0>> source_lines_;
};

}  // namespace gpumock::engine::ir
