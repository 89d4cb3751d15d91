#include "mock_cuda/driver/module.hpp"

#include <bit>
#include <functional>

#include "mock_cuda/driver/entry_points.hpp"
#include "mock_cuda/driver/library.hpp"

namespace gpumock::cuda {
namespace {

Result<Ref<Context>> begin_loading(CUmodule* handle) {
  Context& context = TRY(current_context());
  TRY(given(handle, "module"));
  return Ref<Context>(&context);
}

Result<> load_into(CUmodule* handle, Context& context, GivenImage given,
                   const JitOptions& options) {
  TRY(options.check_for_ptx());
  images::Outcome outcome = load_image(std::move(given));
  TRY(options.conclude(outcome));
  const auto image = std::make_shared<images::Image>(std::move(outcome.image));
  TRY(context.await_work());
  return give(handle, handle_of(TRY(Module::load(context, image))));
}

}  // namespace

Module::Module(Context& context, ImagePointer image, Library* library)
    : Object(kind), context_(context), image_(std::move(image)), library_(library) {
  add_parent(context);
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
  variables_.emplace_back(variable, memory);
  return {};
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
  const auto* declaration = device_code::find_by_name(image_->variables, name);
  if (!declaration || (only_managed && !declaration->is_managed))
    return Failure{CUDA_ERROR_NOT_FOUND};
  shared::ModuleVariable& variable = variables_[declaration - image_->variables.data()];
  const Ref<Module> keep = this;
  variable.initialize();
  TRY(core::require_live(*this, invalid, role));
  give_if_asked(address, as_device(variable.memory().address()));
  give_if_asked(size, declaration->size);
  return {};
}

Result<> module_load_data_ex(CUmodule* handle, const void* image, unsigned count,
                             CUjit_option* names, void** values) {
  const Ref<Context> context = TRY(begin_loading(handle));
  GivenImage bytes = TRY(image_at(image));
  return load_into(handle, *context, std::move(bytes), TRY(JitOptions::read(count, names, values)));
}

Result<> module_load_data(CUmodule* handle, const void* image) {
  return module_load_data_ex(handle, image, 0, nullptr, nullptr);
}

Result<> module_load_fat_binary(CUmodule* handle, const void* image) {
  return module_load_data(handle, image);
}

Result<> module_load(CUmodule* handle, const char* path) {
  const Ref<Context> context = TRY(begin_loading(handle));
  return load_into(handle, *context, TRY(read_image_file(path)), {});
}

Result<> module_unload(CUmodule handle) {
  TRY(check_unsafe_call());
  Module& module = TRY(lookup_for_destroy<Module>(handle));
  REQUIRE(!module.is_driver_owned(), CUDA_ERROR_NOT_PERMITTED, "{} belongs to a library",
          module.describe());
  const Ref<Context> context = &module.context();
  module.release();
  return context->await_work();
}

Result<> module_get_loading_mode(CUmoduleLoadingMode* mode) {
  return give(mode, CU_MODULE_LAZY_LOADING);
}

Result<> module_get_function(CUfunction* output, CUmodule handle, const char* given_name) {
  Module& module = TRY(lookup<Module>(handle));
  const std::string name = TRY(core::host_string(given_name, CUDA_ERROR_INVALID_VALUE, "name"));
  REQUIRE_VALID(!name.empty(), "name is empty");
  TRY(give(output, nullptr));
  Function& function = TRY(module.function_named(name));
  function.is_loaded = true;
  return give(output, handle_of(function));
}

Result<> module_get_function_count(unsigned* count, CUmodule handle) {
  return give(count, static_cast<unsigned>(TRY(lookup<Module>(handle)).function_count()));
}

Result<> module_enumerate_functions(CUfunction* functions, unsigned room, CUmodule handle) {
  Module& module = TRY(lookup<Module>(handle));
  return give_handles(functions, room, module.function_count(),
                      std::bind_front(&Module::function, &module));
}

Result<> module_get_global(CUdeviceptr* address, size_t* size, CUmodule handle, const char* name) {
  give_if_asked(address, 0);
  give_if_asked(size, 0);
  return TRY(lookup<Module>(handle)).give_variable(address, size, name, /*only_managed=*/false);
}

}  // namespace gpumock::cuda
