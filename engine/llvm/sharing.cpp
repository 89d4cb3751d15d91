// What the race check needs to know of each access: whether it is atomic in effect, and whether it
// takes part in handing data from one work-item to another.

#include <llvm/Analysis/ScalarEvolution.h>

#include "engine/llvm/cuda_calls.hpp"
#include "engine/llvm/fences.hpp"
#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

struct SharedAccess {
  Check check;
  Instruction* instruction;
  Site* site;
};

bool is_group_barrier(const Point& point) {
  return !point.is_for_sub_group && point.kind >= Point::Kind::barrier &&
         point.kind <= Point::Kind::gather;
}

class SharingDescriber {
 public:
  explicit SharingDescriber(KernelFunction& kernel)
      : kernel_(kernel),
        plan_(kernel.plan),
        is_ptx_(kernel.module.getFunction(parameter_marker) ||
                kernel.module.getFunction(address_marker)) {
    for (CallInst* call : kernel.calls_of(Marker::checked)) {
      Site& site = plan_.sites[Check{call}.site()];
      if (site.space == Space::private_variable) continue;
      auto* user = cast<Instruction>(call->user_back());
      accesses_.push_back({{call}, isa<CastInst>(user) ? user->user_back() : user, &site});
    }
  }

  void describe(Optimiser& optimiser) {
    classify();
    excuse_first_looks(optimiser);
    find_flags();
    if (!plan_.uses_cluster) find_reads_that_cannot_race();
    for (const SharedAccess& access : accesses_) add_to_object(access);
  }

 private:
  // As in `v[i] += v[i + 1]`. A flag is set to a value of its own.
  bool computes_with_volatiles() const {
    SmallVector<const Value*> pending;
    for (const SharedAccess& access : accesses_) {
      if (const auto* store = dyn_cast<StoreInst>(access.instruction);
          store && store->isVolatile() && access.site->space != Space::local)
        pending.push_back(store->getValueOperand());
    }
    for (SmallPtrSet<const Value*, 16> seen; !pending.empty();) {
      const auto* value = dyn_cast<Instruction>(pending.pop_back_val());
      if (!value || !seen.insert(value).second) continue;
      if (value->isVolatile()) return true;
      if (!isa<LoadInst>(value)) append_range(pending, value->operand_values());
    }
    return false;
  }

  // Volatile accesses are relaxed atomics in a kernel that waits or has fences. In any other they
  // are that only as flags in global memory, and else mean to rely on a warp running in step.
  void classify() {
    const bool synchronises =
        plan_.may_wait || any_of(instructions(*kernel_.function), is_real_fence);
    const bool has_flags = synchronises || !computes_with_volatiles();
    for (const auto& [check, instruction, site] : accesses_) {
      const bool is_atomic =
          instruction->isAtomic() ||
          (instruction->isVolatile() && (site->space == Space::local ? synchronises : has_flags));
      const bool is_read = site->access == core::AccessKind::read || isa<LoadInst>(instruction);
      const auto* change = dyn_cast<AtomicRMWInst>(instruction);
      const bool overwrites =
          change ? change->getOperation() == AtomicRMWInst::Xchg && change->use_empty()
                 : !is_read && !isa<AtomicCmpXchgInst>(instruction);
      site->sharing = is_read ? (is_atomic ? Sharing::atomic_read : Sharing::read)
                              : (is_atomic ? Sharing::atomic_change : Sharing::write);
      site->loads = !overwrites;
      site->is_in_step = is_ptx_ && instruction->isVolatile() && site->space != Space::global;
    }
  }

  // A plain read gives a loop of compare-and-swap its first guess, or saves an atomic that would
  // change nothing. Both are right whatever value it gets.
  void excuse_first_looks(Optimiser& optimiser) {
    const auto address_of = [&](const Check& check) {
      auto* number = dyn_cast<IntToPtrInst>(check.address());
      return optimiser.analysis<ScalarEvolutionAnalysis>(*kernel_.function)
          .getSCEV(number ? number->getOperand(0) : check.address());
    };
    DenseMap<const CallInst*, const SCEV*> atomics;
    DenseSet<const SCEV*> changed;
    for (const auto& [check, instruction, site] : accesses_) {
      if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
        changed.insert(atomics[check.call] = address_of(check));
    }
    plan_.atomics_all_change = none_of(accesses_, [&](const SharedAccess& access) {
      return access.site->access == core::AccessKind::atomic && isa<LoadInst>(access.instruction) &&
             !changed.contains(address_of(access.check));
    });
    for (const SharedAccess& look : accesses_) {
      if (changed.empty() || look.site->sharing != Sharing::read) continue;
      const SCEV* address = address_of(look.check);
      if (changed.contains(address) &&
          any_of(checks_from(look.instruction),
                 [&](const Check& later) { return atomics.lookup(later.call) == address; }))
        look.site->sharing = Sharing::atomic_read;
    }
    optimiser.forget();
  }

  bool has_scope(const FenceInst& fence, StringRef name) const {
    return fence.getSyncScopeID() == kernel_.module.getContext().getOrInsertSyncScopeID(name);
  }

  void find_flags() {
    const auto reads_flag = [](const SharedAccess& access) {
      return is_atomic(access.site->sharing) && !access.instruction->use_empty();
    };
    const bool reads_flags = any_of(accesses_, reads_flag);
    std::vector<FenceInst*> fences = all_of_type<FenceInst>(*kernel_.function);
    std::erase_if(fences, [&](const FenceInst* fence) {
      return !reads_flags || (has_scope(*fence, legacy_scope) && !plan_.may_wait);
    });
    // OpenCL 1.2 has no other fence that is meant for more than one work-item's view.
    plan_.barriers_publish = !is_ptx_ && any_of(plan_.points, is_group_barrier) &&
                             any_of(accesses_, [&](const SharedAccess& access) {
                               return access.site->space != Space::local && reads_flag(access);
                             });
    const bool publishes =
        !fences.empty() || plan_.barriers_publish ||
        (plan_.may_wait && reads_flags && any_of(plan_.points, is_group_barrier));
    plan_.has_fine_order = publishes || !all_of(drop_begin(plan_.points), is_group_barrier);
    if (!publishes) return;
    plan_.needs_groups = true;
    for (const SharedAccess& access : accesses_) {
      access.site->acquires = reads_flag(access);
      access.site->signals = access.site->sharing == Sharing::atomic_change;
    }
    for (FenceInst* fence : fences) {
      Builder b(fence);
      kernel_.call_service(
          b, abi::Service::publish, b.getVoidTy(),
          {kernel_.local_id(b, linear_axis), b.getInt1(!has_scope(*fence, group_scope))});
    }
  }

  // The checks that a work-item can come to from there, before the next barrier of its group.
  std::vector<Check> checks_from(Instruction* start) const {
    std::vector<Check> found;
    SmallPtrSet<const BasicBlock*, 16> seen;
    for (SmallVector<Instruction*> pending{start}; !pending.empty();) {
      for (Instruction* at = pending.pop_back_val(); at && !is_barrier(*at);
           at = at->getNextNode()) {
        if (kernel_.is(at, Marker::checked)) found.push_back({cast<CallInst>(at)});
        for (unsigned way = 0; at->isTerminator() && way < at->getNumSuccessors(); ++way) {
          if (seen.insert(at->getSuccessor(way)).second)
            pending.push_back(&at->getSuccessor(way)->front());
        }
      }
    }
    return found;
  }

  bool is_barrier(const Instruction& instruction) const {
    return kernel_.is(&instruction, Marker::suspend) &&
           is_group_barrier(plan_.points[number_in(cast<CallInst>(instruction))]);
  }

  static std::uint32_t object_of(const Check& check) {
    const auto* number = dyn_cast<ConstantInt>(check.object());
    return number ? number->getZExtValue() : unknown_object;
  }

  // Most reads of local memory lie between two barriers with no write to their array.
  void find_reads_that_cannot_race() {
    for (const SharedAccess& access : accesses_)
      access.site->may_race = access.site->space != Space::local || is_change(access.site->sharing);
    std::vector<Instruction*> starts{&kernel_.function->getEntryBlock().front()};
    for (CallInst* call : kernel_.calls_of(Marker::suspend)) {
      if (is_barrier(*call)) starts.push_back(call->getNextNode());
    }
    for (Instruction* start : starts) {
      const std::vector<Check> checks = checks_from(start);
      DenseSet<std::uint32_t> changed;
      for (const Check& check : checks) {
        const Site& site = plan_.sites[check.site()];
        const std::uint32_t object = object_of(check);
        if (site.space == Space::private_variable || !is_change(site.sharing)) continue;
        // All of CUDA's arrays of dynamic size lie at one address.
        if (object == unknown_object || plan_.objects[object].size == 0) {
          changed.insert(unknown_object);
        } else if (site.space == Space::local) {
          changed.insert(object);
        }
      }
      for (const Check& check : checks) {
        if (changed.contains(unknown_object) || changed.contains(object_of(check)) ||
            (object_of(check) == unknown_object && !changed.empty()))
          plan_.sites[check.site()].may_race = true;
      }
    }
  }

  void add_to_object(const SharedAccess& access) {
    const std::uint32_t object = object_of(access.check);
    if (object != unknown_object) return plan_.objects[object].uses.add(uses_of(*access.site));
    if (access.site->space != Space::local) plan_.stray_uses.add(uses_of(*access.site));
  }

  KernelFunction& kernel_;
  Plan& plan_;
  bool is_ptx_;
  std::vector<SharedAccess> accesses_;
};

}  // namespace

void describe_sharing(KernelFunction& kernel, Optimiser& optimiser) {
  kernel.plan.may_signal_host = kernel.module.getNamedMetadata(system_scope_mark) != nullptr;
  if (kernel.plan.has_shadow) SharingDescriber(kernel).describe(optimiser);
  for (const auto& [number, value] : kernel.constant_objects)
    kernel.plan.objects[number].uses.is_constant = true;
  for (FenceInst* fence : all_of_type<FenceInst>(*kernel.function)) {
    if (is_real_fence(*fence)) {
      fence->setSyncScopeID(SyncScope::System);
    } else {
      fence->eraseFromParent();
    }
  }
}

}  // namespace gpumock::engine::ir
