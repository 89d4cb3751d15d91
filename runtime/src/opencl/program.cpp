// Programs and kernels.
#include "opencl/objects.hpp"

namespace gpumock::rt::detail::ocl {
namespace {

std::string build_log(cl_program handle, const device& target) {
  try {
    return api().clGetProgramBuildInfo.text(handle, handle_of(target), CL_PROGRAM_BUILD_LOG);
  } catch (const exception& failure) {
    // The failed build is the error to report.
    return std::string("no log: ") + failure.what();
  }
}

std::string all_build_logs(cl_program handle, const context& owner) {
  const std::vector<device>& devices = info(owner).devices;
  if (devices.size() == 1) return build_log(handle, devices.front());
  std::string logs;
  for (const device& target : devices) {
    logs += "on " + target.name() + ":\n" + build_log(handle, target) + '\n';
  }
  return logs;
}

constexpr const char* il_extension = "cl_khr_il_program";

bool takes_spirv(const device& target) {
  constexpr cl_device_info il_version = 0x105B;
  const auto& query = api().clGetDeviceInfo;
  const bool can_be_asked = target.has_extension(il_extension) ||
                            is_at_least(query.text(handle_of(target), CL_DEVICE_VERSION), 2, 1);
  return can_be_asked &&
         query.text(handle_of(target), il_version).find("SPIR-V") != std::string::npos;
}

reference<cl_program> create_from_spirv(const context& owner, std::string_view code) {
  const std::vector<device>& devices = info(owner).devices;
  const auto function = devices.front().has_extension(il_extension)
                            ? extension_entry<create_with_il>(devices.front(), il_extension,
                                                              "clCreateProgramWithILKHR")
                            : api().clCreateProgramWithIL;
  for (const device& target : devices) {
    if (function.unchecked && takes_spirv(target)) continue;
    throw exception(errc::feature_not_supported, '"' + target.name() + "\" takes no SPIR-V");
  }
  try {
    return create(function, handle_of(owner), code.data(), code.size());
  } catch (const exception& failure) {
    if (failure.native_code() != CL_INVALID_VALUE) throw;
    throw build_error(failure, "the code is not well-formed SPIR-V");
  }
}

reference<cl_program> create_unbuilt(const context& owner, code_format format,
                                     std::string_view code) {
  if (format == code_format::spirv) return create_from_spirv(owner, code);
  if (format != code_format::opencl_c) {
    throw exception(errc::feature_not_supported, "opencl takes no code of this format");
  }
  const char* text = code.data();
  const std::size_t length = code.size();
  return create(api().clCreateProgramWithSource, handle_of(owner), 1, &text, &length);
}

}  // namespace

program build_program(const context& owner, code_format format, std::string_view code,
                      const std::string& options) {
  auto owned = create_unbuilt(owner, format, code);
  try {
    api().clBuildProgram(owned.get(), 0, nullptr, options.c_str(), nullptr, nullptr);
  } catch (const exception& failure) {
    if (failure.code() != errc::build) throw;
    throw build_error(failure, all_build_logs(owned.get(), owner));
  }
  return wrap<program>(std::move(owned), program_info{owner});
}

kernel wrap_kernel(reference<cl_kernel> owned, const context& owner) {
  const auto& query = api().clGetKernelInfo;
  kernel_info facts{
      .owner = owner,
      .name = query.text(owned.get(), CL_KERNEL_FUNCTION_NAME),
      .parameter_count = query.value<cl_uint>(owned.get(), CL_KERNEL_NUM_ARGS),
  };
  return wrap<kernel>(std::move(owned), std::move(facts));
}

}  // namespace gpumock::rt::detail::ocl
