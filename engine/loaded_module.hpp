// A module on one device: its variables, and the code of its kernels. Everything here needs the
// machine's lock.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "core/sim/allocation.hpp"
#include "core/sim/command.hpp"
#include "engine/cuda_grid.hpp"
#include "engine/module.hpp"

namespace gpumock::engine {

class LoadedModule {
 public:
  // Gives device memory with one reference, which release_variables() ends.
  using Allocate = std::function<core::Result<core::Allocation&>(const device_code::Variable&)>;

  LoadedModule(std::shared_ptr<const Module> module, Allocate allocate)
      : own_(module), code_(std::move(module)), allocate_(std::move(allocate)) {}

  const Module& module() const { return *own_; }
  // A variable is allocated and initialised when it is first asked for.
  core::Result<core::Allocation&> variable(const device_code::Variable& variable);
  // For a module with imports. `linked` is its code linked with that of `exporters`, which still
  // own their variables.
  void link_with(std::shared_ptr<const Module> linked,
                 std::vector<std::weak_ptr<LoadedModule>> exporters);
  // Sets the code and the variables in a launch of one of this module's kernels.
  core::Result<> bind(core::Launch& launch, std::size_t sub_group_size);
  core::Result<> bind(core::Launch& launch, std::size_t sub_group_size, CudaGrid grid);
  std::vector<core::Ref<core::Allocation>> variables() const;
  void release_variables();

 private:
  struct BoundKernel {
    const device_code::KernelSignature* signature = nullptr;
    std::shared_ptr<core::KernelRunner> code;
  };

  std::shared_ptr<const Module> own_;
  std::shared_ptr<const Module> code_;
  Allocate allocate_;
  std::vector<std::weak_ptr<LoadedModule>> exporters_;
  std::map<std::string, core::Ref<core::Allocation>> variables_;
  std::map<std::string, BoundKernel> kernels_;
};

}  // namespace gpumock::engine
