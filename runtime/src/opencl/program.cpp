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

}  // namespace

program build_program(const context& owner, std::string_view source, const std::string& options) {
  const char* text = source.data();
  const std::size_t length = source.size();
  auto owned = create(api().clCreateProgramWithSource, handle_of(owner), 1, &text, &length);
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
