#include "engine/run/kernel.hpp"

#include <fmt/core.h>

#include "core/os/sanitizers.hpp"
#include "device_code/bytes.hpp"
#include "engine/run/launch.hpp"
#include "engine/serialization.hpp"

namespace gpumock::engine {
namespace {

using std::chrono::microseconds;

// Rough costs, for choosing between variants. The choice changes no value and no finding.
constexpr microseconds loading_time{500};
constexpr microseconds least_optimising_time{10'000};
constexpr microseconds optimising_time_per_instruction{250};
constexpr microseconds optimising_time_per_point{8'000};

// The variants of destroyed kernels, to be unloaded later. A kernel may be destroyed under the
// machine's lock, where it cannot wait for the compiler.
std::atomic<Variant*> abandoned_variants = nullptr;

void push(std::atomic<Variant*>& list, Variant* variant) {
  core::note_releasing_store(&list);
  variant->next = list;
  while (!list.compare_exchange_weak(variant->next, variant)) {
  }
}

void unload_abandoned_variants() {
  for (Variant* variant = abandoned_variants.exchange(nullptr); variant;) {
    if (variant->handle) llvm_plugin().unload(variant->handle);
    delete std::exchange(variant, variant->next);
  }
}

}  // namespace

Kernel::~Kernel() {
  for (Variant* variant = variants_; variant;)
    push(abandoned_variants, std::exchange(variant, variant->next));
}

core::RunResult not_run(const core::Launch& launch, std::string_view reason) {
  return {
      .mishaps = {
          {core::Rule::kernel_not_run,
           fmt::format("kernel \"{}\" computed nothing, because {}; a stand-in can take its place",
                       launch.readable_name(), reason)}}};
}

core::RunResult Kernel::run(const core::Launch& launch, const CudaGrid* grid) const {
  const Variant& cheap = cheap_variant();
  return cheap.problem.empty() ? run_launch(*this, cheap, launch, grid)
                               : not_run(launch, cheap.problem);
}

const Variant* Kernel::find(bool is_optimised, const device_code::Extents& tile) const {
  const Variant* variant = variants_;
  core::note_acquiring_load(&variants_);
  while (variant && (variant->is_optimised != is_optimised || variant->tile != tile))
    variant = variant->next;
  return variant;
}

const Variant* Kernel::make(bool is_optimised, const device_code::Extents& tile,
                            bool may_compile) const {
  // Two threads may make the same one, which costs only time.
  KernelRequest request{module_->bitcode,    &signature_,  {},  sub_group_size_,
                        options_.has_shadow, is_optimised, tile};
  for (const std::size_t index : signature_.variables)
    request.variables.push_back(module_->variables[index].name);
  const Variant* made = nullptr;
  const auto add = [&](Variant variant) {
    variant.is_optimised = is_optimised;
    variant.tile = tile;
    auto* added = new Variant(std::move(variant));
    push(variants_, added);
    made = added;
  };
  const std::string problem = run_compiler([&] {
    unload_abandoned_variants();
    // The bitcode alone does not give the sizes of a PTX kernel's parameters.
    const std::vector<std::byte> signature = to_bytes("", signature_);
    const std::string key =
        cache_key({"kernel", request.bitcode, device_code::as_text(signature), llvm_plugin().host(),
                   fmt::format("{} {} {} {} {} {}", sub_group_size_, options_.has_shadow,
                               is_optimised, tile[0], tile[1], tile[2])});
    std::optional<CompiledKernel> compiled = options_.cache.find<CompiledKernel>(key);
    if (!compiled && !may_compile) return;
    if (!compiled) {
      compiled = llvm_plugin().compile(request);
      if (!compiled->problem.empty()) return add({.problem = compiled->problem});
      options_.cache.keep(key, *compiled);
    }
    auto [entry, handle, why_not] = llvm_plugin().load(compiled->object_code);
    add({.problem = std::move(why_not),
         .plan = std::move(compiled->plan),
         .entry = entry,
         .handle = handle});
  });
  if (!problem.empty()) add({.problem = problem});
  return made;
}

const Variant& Kernel::cheap_variant() const {
  const Variant* variant = find(false, {});
  return variant ? *variant : *make(false, {}, true);
}

const Variant* Kernel::optimised_variant(const device_code::Extents& tile) const {
  const Variant* variant = find(true, tile);
  return variant && variant->entry ? variant : nullptr;
}

const Variant* Kernel::optimise_if_due(const device_code::Extents& tile, Duration spent,
                                       Duration expected) const {
  const Duration at_stake = Duration(cheap_time_ += spent.count()) + expected;
  if (at_stake < loading_time) return nullptr;
  const Plan& plan = cheap_variant().plan;
  const bool may_compile = at_stake > least_optimising_time +
                                          plan.instructions * optimising_time_per_instruction +
                                          (plan.points.size() - 1) * optimising_time_per_point;
  std::atomic<bool>& has_missed_cache = has_missed_cache_[tile[0] == 0 ? 0 : 1];
  if (!find(true, tile) && (may_compile || !has_missed_cache)) {
    has_missed_cache = !make(true, tile, may_compile);
    if (!has_missed_cache) cheap_time_ = 0;
  }
  return optimised_variant(tile);
}

}  // namespace gpumock::engine
