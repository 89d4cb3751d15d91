// OpenCL's native types and extension functions.
//
// get_native retains the handle, and the caller releases it. make_* retains it too, and releases
// it with the last copy of the result: the caller's own reference stays the caller's.
#pragma once

#include <CL/cl.h>

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <gpumock/runtime.hpp>

// As in <CL/cl_ext.h>, which in some versions has it only on request.
using cl_command_buffer_khr = struct _cl_command_buffer_khr*;

namespace gpumock::rt {
namespace detail {

template <>
struct interop<backend::opencl> {
  static cl_platform_id get_native(const platform& value);
  static cl_device_id get_native(const device& value);
  static cl_context get_native(const context& value);
  static cl_command_queue get_native(const queue& value);
  static cl_event get_native(const event& value);
  static cl_mem get_native(const buffer& value);
  static cl_program get_native(const program& value);
  static cl_kernel get_native(const kernel& value);
  static cl_command_buffer_khr get_native(const executable_graph& value);
  static cl_command_queue queue_at(const native_site& site) {
    return native_cast<cl_command_queue>(site.queue);
  }

  static platform make_platform(cl_platform_id native);
  static device make_device(cl_device_id native);
  static context make_context(cl_context native);
  static queue make_queue(cl_command_queue native, const context& owner);
  static event make_event(cl_event native, const context& owner);
  static buffer make_buffer(cl_mem native, const context& owner);
  static program make_program(cl_program native, const context& owner);
  static kernel make_kernel(cl_kernel native, const context& owner);

  static void* extension_function(const platform& target, std::string_view extension,
                                  const std::string& name);
  static void* extension_function(const device& target, std::string_view extension,
                                  const std::string& name);
};

}  // namespace detail

template <>
struct backend_traits<backend::opencl> {
  template <typename Object>
  using return_type =
      decltype(detail::interop<backend::opencl>::get_native(std::declval<Object>()));
  template <typename Object>
  using input_type = return_type<Object>;
};

namespace opencl {

// The device's revision of cl_khr_command_buffer, as CL_MAKE_VERSION packs it. From 0.9.5 on, the
// functions that record a command take a properties parameter.
std::optional<cl_uint> command_buffer_revision(const device& target);

// The function `name` of a platform, or of a device's platform, for use with that platform's
// objects alone. Null, and the driver is not asked, unless `target` advertises the extension.
//   get_extension_function<clEnqueueMigrateMemObjectEXT_fn>(
//       device, "cl_ext_migrate_memobject", "clEnqueueMigrateMemObjectEXT");
template <typename FunctionPointer, typename PlatformOrDevice>
FunctionPointer get_extension_function(const PlatformOrDevice& target, std::string_view extension,
                                       const std::string& name) {
  static_assert(std::is_pointer_v<FunctionPointer>);
  detail::require_backend(target, backend::opencl);
  return reinterpret_cast<FunctionPointer>(
      detail::interop<backend::opencl>::extension_function(target, extension, name));
}

}  // namespace opencl
}  // namespace gpumock::rt
