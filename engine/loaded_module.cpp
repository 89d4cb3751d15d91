#include "engine/loaded_module.hpp"

#include <cstring>

#include "engine/run/kernel.hpp"

namespace gpumock::engine {
namespace {

class KernelOnGrid final : public core::KernelRunner {
 public:
  KernelOnGrid(std::shared_ptr<const Kernel> kernel, CudaGrid grid)
      : kernel_(std::move(kernel)), grid_(std::move(grid)) {}

  core::RunResult run(const core::Launch& launch) const override {
    return kernel_->run(launch, &grid_);
  }

 private:
  std::shared_ptr<const Kernel> kernel_;
  CudaGrid grid_;
};

}  // namespace

core::Result<core::Allocation&> LoadedModule::variable(const device_code::Variable& variable) {
  if (const auto made = variables_.find(variable.name); made != variables_.end())
    return *made->second;
  if (!exporters_.empty() && !device_code::find_by_name(own_->variables, variable.name)) {
    for (const auto& weak : exporters_) {
      const auto exporter = weak.lock();
      const auto* its =
          exporter ? device_code::find_by_name(exporter->own_->variables, variable.name) : nullptr;
      // The linker renames what is private to a module, perhaps to a name that is another
      // variable's here.
      if (its && its->size == variable.size && its->initial_bytes == variable.initial_bytes)
        return exporter->variable(*its);
    }
  }
  core::Allocation& memory = TRY(allocate_(variable));
  memory.make_driver_owned();
  memory.define_contents();
  memory.set_label(variable.name);
  variables_[variable.name] = &memory;
  if (variable.initial_bytes.empty() && variable.pointers.empty()) return memory;
  std::byte* bytes = memory.place_of(memory.address()).bytes();
  std::ranges::copy(variable.initial_bytes, bytes);
  for (const auto& [offset, target] : variable.pointers) {
    const auto* pointee = device_code::find_by_name(code_->variables, target);
    if (!pointee) continue;
    std::uintptr_t address = 0;
    std::memcpy(&address, bytes + offset, sizeof address);
    address += TRY(this->variable(*pointee)).start();
    std::memcpy(bytes + offset, &address, sizeof address);
  }
  return memory;
}

void LoadedModule::link_with(std::shared_ptr<const Module> linked,
                             std::vector<std::weak_ptr<LoadedModule>> exporters) {
  code_ = std::move(linked);
  exporters_ = std::move(exporters);
  kernels_.clear();
}

core::Result<> LoadedModule::bind(core::Launch& launch, std::size_t sub_group_size) {
  BoundKernel& kernel = kernels_[launch.kernel];
  if (!kernel.code) {
    kernel.signature = device_code::find_by_name(code_->kernels, launch.kernel);
    kernel.code =
        std::make_shared<Kernel>(code_, *kernel.signature, sub_group_size, KernelOptions());
  }
  launch.code = kernel.code;
  for (const std::size_t index : kernel.signature->variables) {
    core::Allocation& memory = TRY(variable(code_->variables[index]));
    launch.variables.push_back({.is_memory = true, .memory = memory.place_of(memory.address())});
  }
  return {};
}

core::Result<> LoadedModule::bind(core::Launch& launch, std::size_t sub_group_size, CudaGrid grid) {
  TRY(bind(launch, sub_group_size));
  launch.code = std::make_shared<KernelOnGrid>(std::static_pointer_cast<Kernel>(launch.code),
                                               std::move(grid));
  return {};
}

std::vector<core::Ref<core::Allocation>> LoadedModule::variables() const {
  std::vector<core::Ref<core::Allocation>> all;
  all.reserve(variables_.size());
  for (const auto& [name, memory] : variables_) all.push_back(memory);
  return all;
}

void LoadedModule::release_variables() {
  for (const auto& [name, memory] : std::exchange(variables_, {})) memory->destroy();
}

}  // namespace gpumock::engine
