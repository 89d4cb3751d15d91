// Retains, releases, and the calls that make objects in other ways than by returning one.
#include "core/order/host_buffers.hpp"
#include "layer/host_sides.hpp"
#include "layer/opencl/call.hpp"

namespace gpumock::layer::opencl {
namespace {

Result<> retain(Call& call) {
  TRY(call.forward());
  if (call.subject() && call.subject()->is_live()) call.subject()->retain();
  return {};
}

// First, since another thread may get the same handle before the driver has returned.
Result<> release(Call& call) {
  if (Queue* queue = call.queue()) {
    core::timeline().flush(*queue);
    if (queue->references() == 1) core::host_buffers().on_last_release(*queue);
  }
  if (call.subject()) call.subject()->release();
  return call.forward();
}

// For a call that fills an array, and tells how much of it only if it is asked to.
template <typename Handle>
Result<> create_several(Call& call, Handle* handles, cl_uint*& count_output, Object* parent) {
  cl_uint count = 0;
  if (!count_output) count_output = &count;
  const core::Hold<Object> keep = parent;
  const Result<> made = call.forward();
  count = made.ok() && handles ? *count_output : 0;
  count_output = nullptr;
  for (Handle handle : std::span(handles, count))
    adopt(*type_of<Handle>, handle, call.home(), parent);
  return made;
}

Result<> create_kernels_in_program(Call& call, cl_program /*program*/, cl_uint /*capacity*/,
                                   cl_kernel* kernels, cl_uint*& count) {
  return create_several(call, kernels, count, call.subject());
}

Result<> create_sub_devices(Call& call, cl_device_id /*device*/,
                            const cl_device_partition_property* /*properties*/,
                            cl_uint /*capacity*/, cl_device_id* devices, cl_uint*& count) {
  return create_several(call, devices, count, call.subject());
}

// A context keeps its sub-devices, which it may be asked for.
Result<> create_context(Call& call, const cl_context_properties* /*properties*/, cl_uint count,
                        const cl_device_id* devices) {
  TRY(call.forward());
  for (cl_device_id handle : std::span(devices, count)) {
    if (Object* device = find_live(handle, device_type))
      static_cast<Plain&>(*call.created).holds_too.emplace_back(device);
  }
  return {};
}

// Its callback gets the program before the call returns it.
Result<> link_program(Call& call) {
  ++unseen_creators;
  const Result<> linked = call.forward();
  --unseen_creators;
  return linked;
}

Result<> create_buffer(Call& call, cl_context /*context*/, cl_mem_flags flags, size_t size,
                       void* host) {
  TRY(call.forward());
  auto& buffer = static_cast<Buffer&>(*call.created);
  buffer.set_bytes(size);
  buffer.reservation = core::Reservation(size);
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) distrust(host, size);
  return {};
}

Result<> create_buffer_with_properties(Call& call, cl_context context,
                                       const cl_mem_properties* /*properties*/, cl_mem_flags flags,
                                       size_t size, void* host) {
  return create_buffer(call, context, flags, size, host);
}

Result<> create_sub_buffer(Call& call, cl_mem /*buffer*/, cl_mem_flags /*flags*/,
                           cl_buffer_create_type type, const void* info) {
  TRY(call.forward());
  if (type != CL_BUFFER_CREATE_TYPE_REGION) return {};
  auto& part = static_cast<Buffer&>(*call.created);
  const auto& region = *static_cast<const cl_buffer_region*>(info);
  part.set_bytes(region.size);
  part.origin = region.origin;
  if (call.subject()) part.whole = call.subject<Buffer>();
  return {};
}

Result<> create_image(Call& call) {
  TRY(call.forward());
  auto* handle = static_cast<cl_mem>(call.result);
  auto& image = static_cast<Buffer&>(*call.created);
  if (Object* under = find_live(
          ask<cl_mem>(driver.clGetMemObjectInfo, handle, CL_MEM_ASSOCIATED_MEMOBJECT), buffer_type))
    image.holds_too.emplace_back(under);
  const auto size = ask<size_t>(driver.clGetMemObjectInfo, handle, CL_MEM_SIZE);
  if (image.holds_too.empty()) image.reservation = core::Reservation(size);
  if (const void* host = ask<void*>(driver.clGetMemObjectInfo, handle, CL_MEM_HOST_PTR))
    distrust(host, size);
  return {};
}

[[gnu::constructor]] void observe_lifetimes() {
#define COUNTED(Noun)              \
  OBSERVE(clRetain##Noun, retain); \
  OBSERVE(clRelease##Noun, release)
  COUNTED(Device);
  COUNTED(Context);
  COUNTED(CommandQueue);
  COUNTED(MemObject);
  COUNTED(Sampler);
  COUNTED(Program);
  COUNTED(Kernel);
  COUNTED(Event);
  COUNTED(CommandBufferKHR);
#undef COUNTED
  OBSERVE(clCreateKernelsInProgram, create_kernels_in_program);
  OBSERVE(clCreateSubDevices, create_sub_devices);
  OBSERVE(clCreateContext, create_context);
  OBSERVE(clLinkProgram, link_program);
  OBSERVE(clCreateBuffer, create_buffer);
  OBSERVE(clCreateBufferWithProperties, create_buffer_with_properties);
  OBSERVE(clCreateSubBuffer, create_sub_buffer);
  OBSERVE(clCreateImage, create_image);
  OBSERVE(clCreateImage2D, create_image);
  OBSERVE(clCreateImage3D, create_image);
  OBSERVE(clCreateImageWithProperties, create_image);
}

}  // namespace
}  // namespace gpumock::layer::opencl
