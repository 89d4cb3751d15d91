#include "mock_hip/objects/module.hpp"

#include "core/os/lock.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/sim/launches.hpp"
#include "core/support/text.hpp"

namespace gpumock::hip {
namespace {

namespace amdgpu = device_code::amdgpu;

static_assert(device_code::codes::out_of_memory == hipErrorOutOfMemory &&
              device_code::codes::invalid_image == hipErrorInvalidImage &&
              device_code::codes::no_binary_for_gpu == hipErrorNoBinaryForGpu &&
              device_code::codes::not_supported == hipErrorNotSupported);

amdgpu::Outcome read_code(device_code::Bytes image, const std::string& target) {
  amdgpu::Outcome outcome = amdgpu::load(image, target);
  for (const auto& kernel : outcome.image.kernels) core::note_kernel(kernel.name);
  return outcome;
}

Result<Module&> make_module(Device& device, amdgpu::Outcome outcome) {
  if (outcome.code == hipErrorNotSupported) {
    return core::unsupported(hipErrorNotSupported, "a compressed offload bundle");
  }
  REQUIRE(outcome.code == hipSuccess, outcome.code, "{}", outcome.reason);
  return create<Module>(device, std::move(outcome.image));
}

}  // namespace

Function::Function(Device& device, device_code::KernelSignature signature)
    : Object(kind),
      device_(device),
      signature_(std::move(signature)),
      source_name_(core::source_name_of(signature_.name)) {
  make_driver_owned();
  set_name(source_name_.empty() ? signature_.name : source_name_);
}

size_t Function::max_threads() const {
  const size_t most = limit(hipDeviceAttributeMaxThreadsPerBlock);
  return signature_.max_group_size != 0 ? std::min(signature_.max_group_size, most) : most;
}

size_t Function::max_dynamic_shared_bytes() const {
  const size_t most = limit(hipDeviceAttributeMaxSharedMemoryPerBlock);
  return most - std::min(signature_.shared_bytes, most);
}

Module::Module(Device& device, device_code::ModuleInterface code)
    : Object(kind), device_(device), code_(std::move(code)) {
  add_parent(device);
}

Module::~Module() {
  const size_t kernels = code_.kernels.size();
  core::drop_code(std::move(code_), kernels);
}

Result<Module&> Module::load(const void* image, Device& device) {
  const std::string target = profile().target;
  return make_module(device, core::without_lock([&] {
                       return read_code(amdgpu::measure(image, core::is_readable), target);
                     }));
}

Result<Module&> Module::load_file(const std::string& path, Device& device) {
  const std::string target = profile().target;
  auto outcome = core::without_lock([&]() -> std::optional<amdgpu::Outcome> {
    if (const auto image = device_code::read_file(path)) return read_code(*image, target);
    return std::nullopt;
  });
  // Programs try one folder after another.
  if (!outcome) return Failure{hipErrorFileNotFound};
  return make_module(device, std::move(*outcome));
}

Result<Function&> Module::function(const std::string& name) {
  if (const auto made = functions_.find(name); made != functions_.end()) return *made->second;
  const auto* signature = device_code::find_by_name(code_.kernels, name);
  if (!signature) return Failure{hipErrorNotFound};
  return *(functions_[name] = &create<Function>(device_, *signature));
}

Result<Memory&> Module::variable(const std::string& name) {
  if (!variables_.contains(name)) {
    const auto* declaration = device_code::find_by_name(code_.variables, name);
    if (!declaration) return Failure{hipErrorNotFound};
    variables_.try_emplace(
        name, *declaration,
        TRY(allocate(memory_kinds.variable, Location::device, declaration->size, device_, 1)));
  }
  const Ref<Module> keep = this;
  cuda_hip::ModuleVariable& variable = variables_.at(name);
  variable.initialize();
  TRY(core::require_live(*this, invalid, role));
  return variable.memory();
}

void Module::on_death() {
  for (const auto& [name, function] : std::exchange(functions_, {})) function->destroy();
  for (const auto& [name, variable] : variables_) variable.memory().destroy();
}

}  // namespace gpumock::hip
