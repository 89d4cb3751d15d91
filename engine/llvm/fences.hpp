// Fences also tell the race check what a work-item has published. So a release atomic gets a
// pseudo-fence before it, which only informs that check and is then dropped.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace gpumock::engine::ir {

// The names of LLVM's synchronisation scopes, beside the usual one for the whole device.
inline constexpr const char* group_scope = "group";
// OpenCL 1.2 says nothing of what its atomics order, and locks are built of them alone.
inline constexpr const char* legacy_scope = "legacy";

inline void mark_release(llvm::IRBuilder<>& b, llvm::StringRef scope = "") {
  b.CreateFence(llvm::AtomicOrdering::Release, b.getContext().getOrInsertSyncScopeID(scope));
}

// For an atomic or a fence that the host takes part in. The mark stays with the kernel's module.
inline constexpr const char* system_scope_mark = "gpumock.system_scope";
inline void mark_system_scope(llvm::IRBuilder<>& b) {
  b.GetInsertBlock()->getModule()->getOrInsertNamedMetadata(system_scope_mark);
}

inline bool is_real_fence(const llvm::Instruction& instruction) {
  const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction);
  return fence && fence->getOrdering() != llvm::AtomicOrdering::Release;
}

}  // namespace gpumock::engine::ir
