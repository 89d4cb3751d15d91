#include "mock_hip/objects/module.hpp"

#include "core/os/lock.hpp"
#include "core/sim/driver_threads.hpp"
#include "core/support/text.hpp"
#include "engine/ptx_kernel.hpp"

namespace gpumock::hip {
namespace {

namespace amdgpu = device_code::amdgpu;

static_assert(device_code::codes::out_of_memory == hipErrorOutOfMemory &&
              device_code::codes::invalid_image == hipErrorInvalidImage &&
              device_code::codes::no_binary_for_gpu == hipErrorNoBinaryForGpu);

// In device code a managed variable is a pointer. Its initial value has this after its name.
constexpr const char* managed_suffix = ".managed";

Result<Module&> make_module(Device& device, device_code::ImageOrRefusal<Code> outcome) {
  REQUIRE(outcome.code == hipSuccess, outcome.code, "{}", outcome.reason);
  return create<Module>(device, std::move(outcome.image));
}

}  // namespace

Function::Function(Module& module, device_code::KernelSignature signature)
    : Object(kind),
      module_(module),
      device_(module.device()),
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

Module::Module(Device& device, Code code)
    : Object(kind),
      device_(device),
      code_(std::move(code)),
      loaded_(code_.program, std::bind_front(&Module::allocate_variable, this)) {
  add_parent(device);
}

Module::~Module() {
  const size_t kernels = code_.interface.kernels.size();
  core::drop_code(std::move(code_.interface), kernels);
}

Result<Module&> Module::load(const void* image, Device& device) {
  const std::string target = profile().target;
  const engine::Cache cache = engine::Cache::chosen();
  return make_module(device, core::without_lock([&] {
                       return read_code(amdgpu::measure(image, core::is_readable), target, cache);
                     }));
}

Result<Module&> Module::load_file(const std::string& path, Device& device) {
  const std::string target = profile().target;
  const engine::Cache cache = engine::Cache::chosen();
  const auto image = core::without_lock([&] { return device_code::read_file(path); });
  // Programs try one folder after another.
  if (!image) return Failure{hipErrorFileNotFound};
  REQUIRE_VALID(!image->empty() || is_hip_7(), "the file is empty");
  return make_module(device, core::without_lock([&] { return read_code(*image, target, cache); }));
}

Result<Function&> Module::function(const std::string& name) {
  if (const auto made = functions_.find(name); made != functions_.end()) return *made->second;
  const auto* signature = device_code::find_by_name(code_.interface.kernels, name);
  if (!signature) return Failure{hipErrorNotFound};
  return *(functions_[name] = &create<Function>(*this, *signature));
}

// Only the program's says where the pointers in its initial value lead.
const device_code::Variable* Module::declaration_of(const std::string& name) const {
  const auto* declaration = device_code::find_by_name(code_.program->variables, name);
  return declaration ? declaration : device_code::find_by_name(code_.interface.variables, name);
}

Result<core::Allocation&> Module::allocate_variable(const device_code::Variable& declaration) {
  const bool is_managed = declaration.name.ends_with(managed_suffix);
  Memory& memory =
      TRY(allocate(memory_kinds.variable, is_managed ? Location::managed : Location::device,
                   std::max<size_t>(declaration.size, 1), device_, declaration.alignment));
  memory.set_name(declaration.name);
  return memory;
}

Result<> Module::share_managed(const std::string& name, Memory& memory) {
  const device_code::Variable* declaration = declaration_of(name);
  if (!declaration || declaration->size != sizeof(void*)) return {};
  core::Allocation& pointer = TRY(loaded_.variable(*declaration));
  const std::uintptr_t address = memory.start();
  std::memcpy(pointer.place_of(pointer.address()).bytes(), &address, sizeof address);
  managed_[name] = &memory;
  return {};
}

Result<Memory&> Module::variable(const std::string& name) {
  if (const auto shared = managed_.find(name); shared != managed_.end()) return *shared->second;
  if (!device_code::find_by_name(code_.interface.variables, name)) return Failure{hipErrorNotFound};
  const device_code::Variable* value = declaration_of(name + managed_suffix);
  auto& memory =
      static_cast<Memory&>(TRY(loaded_.variable(value ? *value : *declaration_of(name))));
  if (value) TRY(share_managed(name, memory));
  return memory;
}

Result<> Module::bind(core::Launch& launch, const Function& function, bool is_cooperative) {
  const auto* kernel = device_code::find_by_name(code_.program->kernels, launch.kernel);
  if (!kernel || kernel->parameters.size() != function.signature().parameters.size()) return {};
  for (const size_t index : kernel->variables) {
    const device_code::Variable& pointer = code_.program->variables[index];
    if (pointer.size == sizeof(void*) && declaration_of(pointer.name + managed_suffix))
      launch.guessed_memory.emplace_back(&TRY(variable(pointer.name)));
  }
  launch.context = &device_;
  const size_t lanes = kernel->required_sub_group_size;
  return loaded_.bind(launch, lanes != 0 ? lanes : limit(hipDeviceAttributeWarpSize),
                      {.is_cooperative = is_cooperative,
                       .static_shared_bytes = function.signature().shared_bytes,
                       .multiprocessors = limit(hipDeviceAttributeMultiprocessorCount),
                       .heap = device_.heap,
                       // HIP has one code for them all.
                       .on_failure = [](engine::CudaGrid::Failure /*why*/) {},
                       .is_hip = true});
}

std::shared_ptr<core::KernelRunner> Module::refusal() const {
  return engine::refusing_runner(code_.why_not_run.empty()
                                     ? "the bitcode in its module lacks it; compile its file too "
                                       "with -Xclang -fembed-bitcode=all"
                                     : code_.why_not_run);
}

void Module::on_death() {
  for (const auto& [name, function] : std::exchange(functions_, {})) function->destroy();
  managed_.clear();
  loaded_.release_variables();
}

}  // namespace gpumock::hip
