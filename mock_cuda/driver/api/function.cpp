#include "mock_cuda/driver/objects/function.hpp"

#include "mock_cuda/driver/abi/entry_points.hpp"
#include "mock_cuda/driver/objects/library.hpp"
#include "mock_cuda/driver/objects/occupancy.hpp"

namespace gpumock::cuda {
namespace {

Result<> give_parameter(const Code& code, size_t index, size_t* offset, size_t* size) {
  const auto& parameters = code.signature().parameters;
  // Callers count the parameters by asking until this fails.
  if (index >= parameters.size()) return Failure{CUDA_ERROR_INVALID_VALUE};
  TRY(give(offset, parameters[index].offset));
  give_if_asked(size, parameters[index].size);
  return {};
}

// Some queries call a null handle an invalid value.
template <typename T>
Result<T&> lookup_for_query(typename T::Handle handle) {
  return lookup<T>(handle, T::role, handle ? T::invalid : CUDA_ERROR_INVALID_VALUE);
}

Result<> check_cache_config(CUfunc_cache config) {
  return require_between("config", number(config), 0, CU_FUNC_CACHE_PREFER_EQUAL);
}

}  // namespace

Result<> func_get_attribute(int* value, CUfunction_attribute which, CUfunction handle) {
  const Function& function = TRY(lookup<Function>(handle));
  return give(value, TRY(function.attribute(number(which), function.all_settings())));
}

Result<> func_set_attribute(CUfunction handle, CUfunction_attribute which, int value) {
  Function& function = TRY(lookup<Function>(handle));
  return function.set_attribute(number(which), value, function.settings);
}

// Caches and banks are not modelled, and neither preference can be read back.

Result<> func_set_cache_config(CUfunction handle, CUfunc_cache config) {
  TRY(lookup<Function>(handle));
  return check_cache_config(config);
}

Result<> func_set_shared_mem_config(CUfunction handle, CUsharedconfig config) {
  TRY(lookup<Function>(handle));
  return require_between("config", number(config), 0, CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
}

Result<> kernel_set_cache_config(CUkernel handle, CUfunc_cache config, CUdevice device) {
  TRY(lookup<Kernel>(handle));
  TRY(lookup_device(device));
  return check_cache_config(config);
}

Result<> func_get_module(CUmodule* module, CUfunction handle) {
  return give(module, handle_of(TRY(lookup_for_query<Function>(handle)).module()));
}

Result<> func_get_name(const char** name, CUfunction handle) {
  return give(name, TRY(lookup_for_query<Function>(handle)).signature().name.c_str());
}

Result<> func_get_param_info(CUfunction handle, size_t index, size_t* offset, size_t* size) {
  return give_parameter(TRY(lookup_for_query<Function>(handle)), index, offset, size);
}

Result<> func_is_loaded(CUfunctionLoadingState* state, CUfunction handle) {
  const bool is_loaded = TRY(lookup<Function>(handle)).is_loaded;
  return give(state,
              is_loaded ? CU_FUNCTION_LOADING_STATE_LOADED : CU_FUNCTION_LOADING_STATE_UNLOADED);
}

Result<> func_load(CUfunction handle) {
  TRY(lookup<Function>(handle)).is_loaded = true;
  return {};
}

Result<> kernel_get_attribute(int* value, CUfunction_attribute which, CUkernel handle,
                              CUdevice device) {
  Kernel& kernel = TRY(lookup<Kernel>(handle));
  return give(value,
              TRY(kernel.attribute(number(which), kernel.settings[&TRY(lookup_device(device))])));
}

Result<> kernel_set_attribute(CUfunction_attribute which, int value, CUkernel handle,
                              CUdevice device) {
  Kernel& kernel = TRY(lookup<Kernel>(handle));
  return kernel.set_attribute(number(which), value, kernel.settings[&TRY(lookup_device(device))]);
}

Result<> kernel_get_name(const char** name, CUkernel handle) {
  return give(name, TRY(lookup_for_query<Kernel>(handle)).signature().name.c_str());
}

Result<> kernel_get_param_info(CUkernel handle, size_t index, size_t* offset, size_t* size) {
  return give_parameter(TRY(lookup_for_query<Kernel>(handle)), index, offset, size);
}

Result<> kernel_get_library(CUlibrary* library, CUkernel handle) {
  return give(library, handle_of(TRY(lookup<Kernel>(handle)).library()));
}

Result<> kernel_get_function(CUfunction* function, CUkernel handle) {
  const Kernel& kernel = TRY(lookup<Kernel>(handle));
  return give(function, handle_of(TRY(function_of(kernel, TRY(current_context())))));
}

}  // namespace gpumock::cuda
