#include "mock_hip/module.hpp"

#include <filesystem>
#include <fstream>

#include "cuda_hip/kernel_arguments.hpp"
#include "mock_hip/entry_points.hpp"

namespace gpumock::hip {
namespace {

Result<Module&> lookup_module(hipModule_t handle) {
  return lookup<Module>(handle, Module::role, handle ? Module::invalid : hipErrorInvalidHandle);
}

Result<std::string> given_name(const char* text) {
  std::string name = TRY(core::host_string(text, hipErrorInvalidValue, "name"));
  REQUIRE_VALID(!name.empty(), "name is empty");
  return name;
}

}  // namespace

Function::Function(Device& device, KernelInfo info)
    : Object(kind),
      device_(device),
      info_(std::move(info)),
      source_name_(shared::source_name_of(info_.name)) {
  make_driver_owned();
  set_name(source_name_.empty() ? info_.name : source_name_);
}

size_t Function::max_threads() const {
  const size_t most = limit(hipDeviceAttributeMaxThreadsPerBlock);
  return info_.max_threads != 0 ? std::min(info_.max_threads, most) : most;
}

size_t Function::max_dynamic_shared_bytes() const {
  const size_t most = limit(hipDeviceAttributeMaxSharedMemoryPerBlock);
  return most - std::min(info_.shared_bytes, most);
}

Module::Module(Device& device, CodeObject code)
    : Object(kind), device_(device), code_(std::move(code)) {
  add_parent(device);
}

Result<Module&> Module::load(core::images::Bytes image, Device& device) {
  return create<Module>(device, TRY(read_image(image, profile().target)));
}

Result<Function&> Module::function(const std::string& name) {
  if (const auto made = functions_.find(name); made != functions_.end()) return *made->second;
  const auto info = std::ranges::find(code_.kernels, name, &KernelInfo::name);
  if (info == code_.kernels.end()) return Failure{hipErrorNotFound};
  return *(functions_[name] = &create<Function>(device_, *info));
}

Result<Memory&> Module::variable(const std::string& name) {
  if (const auto made = variables_.find(name); made != variables_.end()) return *made->second;
  const auto info = std::ranges::find(code_.variables, name, &VariableInfo::name);
  if (info == code_.variables.end()) return Failure{hipErrorNotFound};
  Memory& memory =
      TRY(allocate_variable(name, Location::device, info->size, 1, info->initial_bytes, device_));
  return *(variables_[name] = &memory);
}

void Module::on_death() {
  for (const auto& [name, function] : std::exchange(functions_, {})) function->destroy();
  for (const auto& [name, variable] : std::exchange(variables_, {})) variable->destroy();
  code_ = {};
}

Result<Memory&> allocate_variable(const std::string& name, Location location, size_t size,
                                  size_t alignment, core::images::Bytes initial_bytes,
                                  Device& device) {
  Memory& memory = TRY(allocate(memory_kinds.variable, location, size, device, alignment));
  memory.make_driver_owned();
  memory.set_name(name);
  if (!initial_bytes.empty()) {
    std::ranges::copy(initial_bytes, memory.place_of(memory.pointer()).bytes());
  }
  return memory;
}

Result<> module_load_data(hipModule_t* handle, const void* image) {
  TRY(given(handle, "module"));
  TRY(core::require_host_range(image, 1, hipErrorInvalidValue, "image"));
  return give(handle, handle_of(TRY(Module::load(measure_image(image), current_device()))));
}

// The options are for NVIDIA's compiler, and HIP ignores them.
Result<> module_load_data_ex(hipModule_t* handle, const void* image, unsigned /*count*/,
                             hipJitOption* /*options*/, void** /*values*/) {
  return module_load_data(handle, image);
}

Result<> module_load(hipModule_t* handle, const char* given_path) {
  TRY(given(handle, "module"));
  const std::string path = TRY(core::host_string(given_path, hipErrorInvalidValue, "fname"));
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  std::vector<char> image(error ? 0 : size);
  // Programs try one folder after another.
  if (error || !std::ifstream(path).read(image.data(), std::ssize(image))) {
    return Failure{hipErrorFileNotFound};
  }
  return give(handle,
              handle_of(TRY(Module::load(std::as_bytes(std::span(image)), current_device()))));
}

Result<> module_unload(hipModule_t handle) {
  Module& module =
      TRY(lookup_for_destroy<Module>(handle, handle ? Module::invalid : hipErrorInvalidHandle));
  REQUIRE(!module.is_driver_owned(), Module::invalid, "{} holds the program's own kernels",
          module.describe());
  module.release();
  return {};
}

Result<> module_get_function(hipFunction_t* function, hipModule_t handle, const char* name) {
  TRY(given(function, "function"));
  const std::string wanted = TRY(given_name(name));
  return give(function, handle_of(TRY(TRY(lookup_module(handle)).function(wanted))));
}

Result<const char*> kernel_name_ref(hipFunction_t function) {
  return TRY(lookup<Function>(function)).info().name.c_str();
}

Result<> module_get_global(void** pointer, size_t* size, hipModule_t handle, const char* name) {
  REQUIRE_VALID(pointer || size, "dptr and bytes are both null");
  const std::string wanted = TRY(given_name(name));
  const Memory& variable = TRY(TRY(lookup_module(handle)).variable(wanted));
  give_if_asked(pointer, variable.pointer());
  give_if_asked(size, variable.size());
  return {};
}

}  // namespace gpumock::hip
