// Most accesses to private and local arrays can be shown to be in bounds once the size of a group
// is known.
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ScalarEvolution.h>

#include "engine/llvm/accesses.hpp"
#include "engine/llvm/passes.hpp"

namespace gpumock::engine::ir {
namespace {

void fold_constant_loads(const KernelFunction& kernel, const Check& check, std::uint64_t offset) {
  Constant* contents =
      kernel.constant_objects.at(cast<ConstantInt>(check.object())->getZExtValue());
  for (User* user : SmallVector<User*>(check.call->users())) {
    auto* load = dyn_cast<LoadInst>(user);
    Constant* value = load && !load->getType()->isAggregateType()
                          ? ConstantFoldLoadFromConst(contents, load->getType(), APInt(64, offset),
                                                      kernel.module.getDataLayout())
                          : nullptr;
    // An address is not the same in every launch.
    if (value && !value->needsRelocation() && !isa<UndefValue>(value) &&
        !value->containsUndefOrPoisonElement())
      replace(load, value);
  }
}

}  // namespace

void drop_needless_checks(KernelFunction& kernel, Optimiser& optimiser) {
  ScalarEvolution& evolution = optimiser.analysis<ScalarEvolutionAnalysis>(*kernel.function);
  std::vector<std::pair<Check, std::optional<std::uint64_t>>> sound;
  for (CallInst* call : kernel.calls_of(Marker::checked)) {
    const Check check{call};
    const Site& site = kernel.plan.sites[check.site()];
    const auto* bytes = dyn_cast<ConstantInt>(check.bytes());
    const auto* number = dyn_cast<ConstantInt>(check.object());
    const std::size_t size = site.space == Space::constant && number
                                 ? kernel.plan.objects[number->getZExtValue()].size
                                 : site.variable_size;
    if (is_shadowed(kernel.plan, site) || !bytes || size == 0 ||
        isa<ConstantPointerNull>(check.base()))
      continue;
    const SCEV* offset =
        evolution.getMinusSCEV(evolution.getSCEV(check.address()), evolution.getSCEV(check.base()));
    if (isa<SCEVCouldNotCompute>(offset) ||
        evolution.GetMinTrailingZeros(offset) < Log2_32(site.alignment))
      continue;
    const ConstantRange range = evolution.getUnsignedRange(offset);
    if (!core::fits_within(range.getUnsignedMax().getZExtValue(), bytes->getZExtValue(), size))
      continue;
    if (site.space != Space::constant) {
      sound.emplace_back(check, std::nullopt);
    } else if (range.isSingleElement()) {
      sound.emplace_back(check, range.getSingleElement()->getZExtValue());
    }
  }
  optimiser.forget();
  for (const auto& [check, offset_in_constant] : sound) {
    if (offset_in_constant) fold_constant_loads(kernel, check, *offset_in_constant);
    if (!offset_in_constant || check.call->use_empty()) replace(check.call, check.address());
  }
}

}  // namespace gpumock::engine::ir
