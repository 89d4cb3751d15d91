#include "mock_cuda/driver/objects/module.hpp"

#include "core/sim/driver_threads.hpp"
#include "mock_cuda/driver/objects/library.hpp"

namespace gpumock::cuda {

Module::Module(Context& context, ImagePointer image, Library* library)
    : Object(kind), context_(context), image_(std::move(image)), library_(library) {
  add_parent(context);
}

Module::~Module() {
  const size_t kernels = image_->kernels.size();
  core::drop_code(std::move(image_), kernels);
}

Result<Module&> Module::load(Context& context, ImagePointer image, Library* library) {
  Module& module = create<Module>(context, std::move(image), library);
  for (const device_code::Variable& variable : module.image_->variables) {
    if (const Result<> added = module.add_variable(variable); !added.ok()) {
      module.destroy();
      return added.failure();
    }
  }
  return module;
}

Result<> Module::add_variable(const device_code::Variable& variable) {
  const Location location = variable.is_managed ? Location::managed : Location::device;
  Memory& memory =
      TRY(allocate_memory(new Memory(memory_kinds.variable, location, variable.size, context_),
                          std::bit_ceil(std::min(variable.alignment, core::page_size()))));
  variables_by_name_.emplace(variable.name, &variables_.emplace_back(variable, memory));
  return {};
}

cuda_hip::ModuleVariable* Module::find_variable(const std::string& name) {
  const auto found = variables_by_name_.find(name);
  if (found == variables_by_name_.end()) return nullptr;
  const bool is_shared = library_ && found->second->declaration().is_managed;
  return is_shared ? library_->oldest_module().variables_by_name_.at(name) : found->second;
}

Memory& Module::ready_variable(const std::string& name) {
  // With no recursion, since a list of variables may be of any length.
  std::vector<cuda_hip::ModuleVariable*> pending{find_variable(name)};
  while (!pending.empty()) {
    cuda_hip::ModuleVariable* next = pending.back();
    pending.pop_back();
    next->initialize_now([&](const std::string& target) {
      return pending.emplace_back(find_variable(target))->memory().start();
    });
  }
  return static_cast<Memory&>(find_variable(name)->memory());
}

Function& Module::function(size_t index) {
  Ref<Function>& function = functions_[index];
  if (!function) {
    function = &create<Function>(*this, image_, index);
    if (library_) function->kernel = &library_->kernel(index);
  }
  return *function;
}

Result<Function&> Module::function_named(const std::string& name) {
  if (std::ranges::count(image_->functions, name) == 0) {
    const auto found = image_->kernel_indices.find(name);
    if (found == image_->kernel_indices.end()) return Failure{CUDA_ERROR_NOT_FOUND};
    return function(found->second);
  }
  Ref<Function>& function = device_functions_[name];
  if (!function) {
    const auto alone = std::make_shared<images::Image>();
    alone->kernels.push_back({.name = name});
    function = &create<Function>(*this, alone, 0);
  }
  return *function;
}

void Module::on_death() {
  for (const auto& [name, function] : std::exchange(device_functions_, {})) function->destroy();
  for (const auto& [index, function] : std::exchange(functions_, {})) function->destroy();
  for (const cuda_hip::ModuleVariable& variable : variables_) variable.memory().destroy();
}

Result<> Module::give_variable(CUdeviceptr* address, size_t* size, const char* given_name,
                               bool only_managed) {
  const std::string name = TRY(core::host_string(given_name, CUDA_ERROR_INVALID_VALUE, "name"));
  REQUIRE_VALID(address || size, "dptr and bytes are both null");
  REQUIRE_VALID(!name.empty() && (only_managed || !image_->kernel_indices.contains(name)),
                "\"{}\" names no variable", name);
  cuda_hip::ModuleVariable* variable = find_variable(name);
  if (!variable || (only_managed && !variable->declaration().is_managed))
    return Failure{CUDA_ERROR_NOT_FOUND};
  const Ref<Module> keep[] = {this, library_ ? &library_->oldest_module() : nullptr};
  variable->initialize();
  TRY(core::require_live(*this, invalid, role));
  const Memory& memory = ready_variable(name);
  give_if_asked(address, as_device(memory.address()));
  give_if_asked(size, memory.size());
  return {};
}

}  // namespace gpumock::cuda
