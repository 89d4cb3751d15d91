// get_native and make_*. Each takes exactly one reference to the handle that passes through it.
#include "opencl/objects.hpp"

namespace gpumock::rt::detail {
namespace {

using opencl_interop = interop<backend::opencl>;
using ocl::api;
using ocl::handle_of;

// A new reference, which is the caller's to release.
template <typename Object>
auto share(const Object& value) {
  impl_of(value).expose();
  return ocl::retain(handle_of(value)).release();
}

// A new reference, which is the runtime's to release.
template <typename Handle>
ocl::reference<Handle> join(Handle native) {
  require_handle(erase_type(native));
  return ocl::retain(native);
}

template <typename Handle>
ocl::reference<Handle> join(Handle native, const context& owner, const auto& query,
                            cl_uint context_parameter) {
  auto owned = join(native);
  if (query.template value<cl_context>(native, context_parameter) != handle_of(owner)) {
    throw exception(errc::invalid, "the native object belongs to another context");
  }
  return owned;
}

device device_in(const context& owner, cl_device_id native) {
  for (const device& member : info(owner).devices) {
    if (handle_of(member) == native) return member;
  }
  // Some drivers list only the parent of a context's sub-devices.
  return opencl_interop::make_device(native);
}

}  // namespace

cl_platform_id opencl_interop::get_native(const platform& value) { return handle_of(value); }
cl_device_id opencl_interop::get_native(const device& value) { return share(value); }
cl_context opencl_interop::get_native(const context& value) { return share(value); }
cl_command_queue opencl_interop::get_native(const queue& value) { return share(value); }
cl_event opencl_interop::get_native(const event& value) { return share(value); }
cl_mem opencl_interop::get_native(const buffer& value) { return share(value); }
cl_program opencl_interop::get_native(const program& value) { return share(value); }
cl_kernel opencl_interop::get_native(const kernel& value) { return share(value); }

platform opencl_interop::make_platform(cl_platform_id native) {
  require_handle(erase_type(native));
  if (auto usable = ocl::wrap_platform(native)) return std::move(*usable);
  throw exception(errc::feature_not_supported, "the platform is older than OpenCL 1.2");
}

device opencl_interop::make_device(cl_device_id native) {
  require_handle(erase_type(native));
  // The platform comes first, since one older than 1.2 has no clRetainDevice.
  const platform owner =
      make_platform(api().clGetDeviceInfo.value<cl_platform_id>(native, CL_DEVICE_PLATFORM));
  return ocl::wrap_device(join(native), owner);
}

context opencl_interop::make_context(cl_context native) {
  auto owned = join(native);
  context_info facts;
  for (cl_device_id member :
       api().clGetContextInfo.list<cl_device_id>(native, CL_CONTEXT_DEVICES)) {
    facts.devices.push_back(make_device(member));
  }
  return ocl::wrap<context>(std::move(owned), std::move(facts));
}

queue opencl_interop::make_queue(cl_command_queue native, const context& owner) {
  const auto& query = api().clGetCommandQueueInfo;
  auto owned = join(native, owner, query, CL_QUEUE_CONTEXT);
  const device target = device_in(owner, query.value<cl_device_id>(native, CL_QUEUE_DEVICE));
  const auto properties = query.value<cl_command_queue_properties>(native, CL_QUEUE_PROPERTIES);
  const bool in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  return ocl::wrap_queue(std::move(owned), {owner, target, in_order});
}

event opencl_interop::make_event(cl_event native, const context& owner) {
  return ocl::wrap_foreign_event(join(native, owner, api().clGetEventInfo, CL_EVENT_CONTEXT),
                                 owner);
}

buffer opencl_interop::make_buffer(cl_mem native, const context& owner) {
  const auto& query = api().clGetMemObjectInfo;
  auto owned = join(native, owner, query, CL_MEM_CONTEXT);
  if (query.value<cl_mem_object_type>(native, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    throw exception(errc::invalid, "the cl_mem is not a buffer");
  }
  const auto byte_size = query.value<std::size_t>(native, CL_MEM_SIZE);
  return ocl::wrap<buffer>(std::move(owned), buffer_info{owner, byte_size});
}

program opencl_interop::make_program(cl_program native, const context& owner) {
  auto owned = join(native, owner, api().clGetProgramInfo, CL_PROGRAM_CONTEXT);
  return ocl::wrap<program>(std::move(owned), program_info{owner});
}

kernel opencl_interop::make_kernel(cl_kernel native, const context& owner) {
  return ocl::wrap_kernel(join(native, owner, api().clGetKernelInfo, CL_KERNEL_CONTEXT), owner);
}

}  // namespace gpumock::rt::detail
