#include "engine/ptx_kernel.hpp"

#include <algorithm>

#include "core/os/sanitizers.hpp"
#include "engine/front_ends.hpp"

namespace gpumock::engine {
namespace {

class RefusingRunner final : public core::KernelRunner {
 public:
  explicit RefusingRunner(std::string reason) : reason_(std::move(reason)) {}
  core::RunResult run(const core::Launch& launch) const override {
    return not_run(launch, reason_);
  }

 private:
  std::string reason_;
};

}  // namespace

class PtxKernel::Runner final : public core::KernelRunner {
 public:
  Runner(std::shared_ptr<PtxKernel> code, CudaGrid grid)
      : code_(std::move(code)), grid_(std::move(grid)) {}

  core::RunResult run(const core::Launch& launch) const override {
    if (!code_->is_translated_) code_->translate();
    core::note_acquiring_load(code_.get());
    return code_->kernel_ ? code_->kernel_->run(launch, &grid_) : not_run(launch, code_->problem_);
  }

 private:
  std::shared_ptr<PtxKernel> code_;
  CudaGrid grid_;
};

std::vector<std::string> PtxKernel::variables() const {
  std::vector<std::string> names;
  for (const auto& definition : definitions_) {
    if (!definition.variable.empty()) names.push_back(definition.variable);
  }
  return names;
}

bool PtxKernel::calls_device_runtime() const {
  return std::ranges::any_of(definitions_, [](const auto& definition) {
    return definition.symbol->name.starts_with(device_code::cuda::ptx::device_runtime_prefix);
  });
}

std::shared_ptr<core::KernelRunner> PtxKernel::runner_for(CudaGrid grid) {
  return std::make_shared<Runner>(shared_from_this(), std::move(grid));
}

// Two threads may both do it, which costs only time.
void PtxKernel::translate() {
  Built built = translate_ptx(definitions_, options_.cache);
  const std::lock_guard guard(mutex_);
  if (is_translated_) return;
  if (built.module) {
    const auto module = std::make_shared<const Module>(std::move(*built.module));
    kernel_.emplace(module, module->kernels.front(), abi::warp_size, options_);
  }
  problem_ = std::move(built.log);
  core::note_releasing_store(this);
  is_translated_ = true;
}

std::shared_ptr<core::KernelRunner> refusing_runner(std::string reason) {
  return std::make_shared<RefusingRunner>(std::move(reason));
}

}  // namespace gpumock::engine
