#include "mock_hip/objects/module.hpp"

#include "mock_hip/abi/entry_points.hpp"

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

Result<> module_load_data(hipModule_t* handle, const void* image) {
  TRY(given(handle, "module"));
  TRY(core::require_host_range(image, 1, hipErrorInvalidValue, "image"));
  return give(handle, handle_of(TRY(Module::load(image, current_device()))));
}

// The options are for NVIDIA's compiler, and HIP ignores them.
Result<> module_load_data_ex(hipModule_t* handle, const void* image, unsigned /*count*/,
                             hipJitOption* /*options*/, void** /*values*/) {
  return module_load_data(handle, image);
}

Result<> module_load(hipModule_t* handle, const char* given_path) {
  TRY(given(handle, "module"));
  const std::string path = TRY(core::host_string(given_path, hipErrorInvalidValue, "fname"));
  REQUIRE_VALID(!path.empty(), "fname is empty");
  return give(handle, handle_of(TRY(Module::load_file(path, current_device()))));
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
  return TRY(lookup<Function>(function)).signature().name.c_str();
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
