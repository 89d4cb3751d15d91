#include "mock_opencl/objects/program.hpp"

#include "core/sim/driver_threads.hpp"

namespace gpumock::opencl {
namespace {

constexpr core::Kind variable_kind{"program-scope variable", "released"};

}  // namespace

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

void Program::Build::unload() {
  if (loaded) std::exchange(loaded, nullptr)->release_variables();
}

void Program::on_death() {
  for (Build& build : builds_) build.unload();
}

Result<engine::LoadedModule&> Program::load_for(const Device& device) {
  REQUIRE(is_for(device) && build_for(device).is_executable(), CL_INVALID_PROGRAM_EXECUTABLE,
          "{} has not been built for {}", describe(), device.describe());
  const auto allocate = [this](const device_code::Variable& variable) -> Result<core::Allocation&> {
    const Ref<core::Allocation> memory =
        new core::Allocation(variable_kind, variable.size, context_);
    memory->allocate(core::Visibility::device_only,
                     std::max(variable.alignment, sizeof(cl_long16)));
    return *memory;
  };
  Build& build = build_for(device);
  if (!build.loaded) build.loaded = std::make_shared<engine::LoadedModule>(build.module, allocate);
  return *build.loaded;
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
