#include "mock_cuda/driver/objects/module.hpp"

#include <functional>

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/api/jit.hpp"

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
