#include "mock_opencl/objects/program.hpp"

#include "core/sim/driver_threads.hpp"

namespace gpumock::opencl {

Program::Program(Context& context, std::vector<Device*> devices, Origin origin, std::string source)
    : Object(kind),
      context_(context),
      devices_(std::move(devices)),
      origin_(origin),
      source_(std::move(source)),
      builds_(devices_.size()) {
  add_parent(context);
  for (Device* device : devices_) {
    if (std::ranges::count(context.devices(), device) == 0) add_parent(*device);
  }
}

Program::~Program() {
  size_t kernels = 0;
  for (const Build& build : builds_) kernels += build.module ? build.module->kernels.size() : 0;
  core::drop_code(std::move(builds_), kernels);
}

Program::Build& Program::build_for(const Device& device) {
  const auto found = std::ranges::find(devices_, &device);
  return found != devices_.end() ? builds_[found - devices_.begin()] : build_for(*device.parent());
}

Result<const compiler::Module&> Program::executable() const {
  const auto found = std::ranges::find_if(builds_, &Build::is_executable);
  REQUIRE(found != builds_.end(), CL_INVALID_PROGRAM_EXECUTABLE,
          "{} has not been built into an executable", describe());
  return *found->module;
}

std::vector<std::string> kernel_names_of(const compiler::Module& module) {
  std::vector<std::string> names;
  names.reserve(module.kernels.size());
  for (const auto& kernel : module.kernels) names.push_back(kernel.name);
  return names;
}

}  // namespace gpumock::opencl
