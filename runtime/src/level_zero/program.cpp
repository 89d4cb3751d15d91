// Modules and kernels.
#include "level_zero/objects.hpp"

namespace gpumock::rt::detail {
namespace zero {
namespace {

std::string read_build_log(ze_module_build_log_handle_t log) {
  try {
    return log ? api().zeModuleBuildLogGetString.text(log)
               : "the loader or the driver gives no log";
  } catch (const exception& failure) {
    // The failed build is the error to report.
    return std::string("no log: ") + failure.what();
  }
}

kernel_info describe_kernel(ze_kernel_handle_t handle, const context& owner) {
  ze_kernel_properties_t properties{ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
  api().zeKernelGetProperties(handle, &properties);
  return {.owner = owner,
          .name = api().zeKernelGetName.text(handle),
          .parameter_count = properties.numKernelArgs,
          .max_group_size = info(owner).devices.front().max_work_group_size()};
}

}  // namespace

program build_module(const context& owner, std::string_view spirv, const std::string& options) {
  const ze_module_desc_t description{
      .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
      .format = ZE_MODULE_FORMAT_IL_SPIRV,
      .inputSize = spirv.size(),
      .pInputModule = reinterpret_cast<const std::uint8_t*>(spirv.data()),
      .pBuildFlags = options.c_str(),
  };
  const auto& function = api().zeModuleCreate;
  ze_module_handle_t built = nullptr;
  ze_module_build_log_handle_t log = nullptr;
  // The loader does not wrap the log of a failed build, and then crashes on it.
  const bool may_ask_for_log = !has_wrapped_handles(owner.get_platform());
  const ze_result_t code =
      function.unchecked(handle_of(owner), handle_of(info(owner).devices.front()), &description,
                         &built, may_ask_for_log ? &log : nullptr);
  const owned<ze_module_build_log_handle_t> owned_log(
      log, log ? api().zeModuleBuildLogDestroy.unchecked : nullptr);
  if (code == ZE_RESULT_SUCCESS) {
    return wrap<program>(adopt(built, ownership::transfer, api().zeModuleDestroy),
                         program_info{owner});
  }
  if (call_failure(function.name, code).code() != errc::build) {
    throw call_failure(function.name, code);
  }
  throw build_error(call_failure(function.name, code), read_build_log(log));
}

kernel find_kernel(const program& source, const std::string& name) {
  const ze_kernel_desc_t description{.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
                                     .pKernelName = name.c_str()};
  const auto& function = api().zeKernelCreate;
  ze_kernel_handle_t found = nullptr;
  const ze_result_t code = function.unchecked(handle_of(source), &description, &found);
  if (code != ZE_RESULT_SUCCESS) throw call_failure(function.name, code, "kernel \"" + name + '"');
  auto held = adopt(found, ownership::transfer, api().zeKernelDestroy);
  kernel_info facts = describe_kernel(found, info(source).owner);
  return wrap<kernel>(std::move(held), std::move(facts), source);
}

}  // namespace zero

program interop<backend::level_zero>::make_program(
    const level_zero::input<ze_module_handle_t>& native, const context& owner) {
  require_handle(erase_type(native.handle));
  return zero::wrap<program>(zero::adopt(native.handle, native.rule, zero::api().zeModuleDestroy),
                             program_info{owner});
}

kernel interop<backend::level_zero>::make_kernel(const level_zero::kernel_input& native,
                                                 const context& owner) {
  require_handle(erase_type(native.handle));
  kernel_info facts = zero::describe_kernel(native.handle, owner);
  return zero::wrap<kernel>(zero::adopt(native.handle, native.rule, zero::api().zeKernelDestroy),
                            std::move(facts), native.source);
}

}  // namespace gpumock::rt::detail
