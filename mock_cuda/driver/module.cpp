#include "mock_cuda/driver/module.hpp"

#include <bit>

#include "mock_cuda/driver/entry_points.hpp"
#include "mock_cuda/driver/jit.hpp"

namespace gpumock::cuda {
namespace {

Result<Context&> begin_loading(CUmodule* handle) {
  Context& context = TRY(current_context());
  TRY(given(handle, "module"));
  return context;
}

Result<> load_into(CUmodule* handle, Context& context, images::Bytes bytes,
                   const JitOptions& options) {
  TRY(options.check_for_ptx());
  images::Outcome outcome = images::load(bytes, image_target());
  TRY(options.conclude(outcome));
  const auto image = std::make_shared<images::Image>(std::move(outcome.image));
  TRY(context.await_work());
  return give(handle, handle_of(TRY(Module::load(context, image))));
}

}  // namespace

Module::Module(Context& context, ImagePointer image)
    : Object(kind), context_(context), image_(std::move(image)) {
  add_parent(context);
}

Result<Module&> Module::load(Context& context, ImagePointer image) {
  Module& module = create<Module>(context, std::move(image));
  for (size_t i = 0; i < module.image_->kernels.size(); ++i) {
    module.functions_.emplace_back(&create<Function>(module, module.image_, i));
  }
  for (const images::Variable& variable : module.image_->variables) {
    if (const Result<> added = module.add_variable(variable); !added.ok()) {
      module.destroy();
      return added.failure();
    }
  }
  return module;
}

Result<> Module::add_variable(const images::Variable& variable) {
  const Location location = variable.is_managed ? Location::managed : Location::device;
  Memory& memory =
      TRY(allocate_memory(new Memory(memory_kinds.variable, location, variable.size, context_),
                          std::bit_ceil(std::min(variable.alignment, core::page_size()))));
  memory.make_driver_owned();
  memory.set_name(variable.name);
  variables_.emplace_back(&memory);
  if (!variable.initial.empty()) {
    std::memcpy(memory.place_of(memory.address()).bytes(), variable.initial.data(),
                std::min(variable.initial.size(), variable.size));
  }
  return {};
}

Result<Function&> Module::function_named(const std::string& name) {
  if (std::ranges::count(image_->device_functions, name) == 0)
    return find_by_name(functions_, name);
  if (!find_by_name(device_functions_, name).ok()) {
    const auto alone = std::make_shared<images::Image>(images::Image{.kernels = {{.name = name}}});
    device_functions_.emplace_back(&create<Function>(*this, alone, 0));
  }
  return find_by_name(device_functions_, name);
}

void Module::on_death() {
  for (const Ref<Function>& function : std::exchange(device_functions_, {})) function->destroy();
  for (const Ref<Function>& function : std::exchange(functions_, {})) function->destroy();
  for (const Ref<Memory>& variable : std::exchange(variables_, {})) variable->destroy();
}

Result<> Module::give_variable(CUdeviceptr* address, size_t* size, const char* given_name,
                               bool only_managed) const {
  const std::string name = TRY(core::host_string(given_name, CUDA_ERROR_INVALID_VALUE, "name"));
  REQUIRE_VALID(address || size, "dptr and bytes are both null");
  REQUIRE_VALID(!name.empty() && (only_managed || !find_by_name(functions_, name).ok()),
                "\"{}\" names no variable", name);
  const auto found = std::ranges::find(image_->variables, name, &images::Variable::name);
  if (found == image_->variables.end() || (only_managed && !found->is_managed)) {
    return Failure{CUDA_ERROR_NOT_FOUND};
  }
  give_if_asked(address, variables_[found - image_->variables.begin()]->start());
  give_if_asked(size, found->size);
  return {};
}

Result<> module_load_data_ex(CUmodule* handle, const void* image, unsigned count,
                             CUjit_option* names, void** values) {
  Context& context = TRY(begin_loading(handle));
  const images::Bytes bytes = TRY(image_at(image));
  return load_into(handle, context, bytes, TRY(JitOptions::read(count, names, values)));
}

Result<> module_load_data(CUmodule* handle, const void* image) {
  return module_load_data_ex(handle, image, 0, nullptr, nullptr);
}

Result<> module_load_fat_binary(CUmodule* handle, const void* image) {
  return module_load_data(handle, image);
}

Result<> module_load(CUmodule* handle, const char* path) {
  Context& context = TRY(begin_loading(handle));
  return load_into(handle, context, TRY(read_image_file(path)), {});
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
  return give(count, static_cast<unsigned>(TRY(lookup<Module>(handle)).functions().size()));
}

Result<> module_enumerate_functions(CUfunction* functions, unsigned room, CUmodule handle) {
  return give_handles(functions, room, TRY(lookup<Module>(handle)).functions());
}

Result<> module_get_global(CUdeviceptr* address, size_t* size, CUmodule handle, const char* name) {
  give_if_asked(address, 0);
  give_if_asked(size, 0);
  return TRY(lookup<Module>(handle)).give_variable(address, size, name, /*only_managed=*/false);
}

}  // namespace gpumock::cuda
