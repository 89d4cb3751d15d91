// Launches and command buffers. What a kernel touches is not known, only what it is given.
#include <cstring>

#include "core/os/guarded_access.hpp"
#include "core/report/current_call.hpp"
#include "layer/host_sides.hpp"
#include "layer/opencl/pointers.hpp"

namespace gpumock::layer::opencl {
namespace {

Role role_of(const Kernel& kernel, cl_uint index) {
  return Role::kernel_argument(kernel.identity().name.text().c_str(), index);
}

Result<> set_argument(Call& call, cl_uint index, const Ref<Object>& named) {
  TRY(call.forward());
  if (!call.subject()) return {};
  Arguments& arguments = call.subject<Kernel>()->arguments;
  if (named) {
    arguments[index] = named;
  } else {
    arguments.erase(index);
  }
  return {};
}

// A dead handle's address may by now be anything, and an integer may hold it.
bool takes_integer(cl_kernel kernel, cl_uint index) {
  cl_kernel_arg_address_qualifier space = 0;
  core::without_lock([&] {
    return driver.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space,
                                     &space, nullptr);
  });
  return space == CL_KERNEL_ARG_ADDRESS_PRIVATE;
}

Result<> set_kernel_arg(Call& call, cl_kernel kernel, cl_uint index, size_t size,
                        const void* value) {
  const void* handle = nullptr;
  if (size == sizeof handle && value) core::run_guarded([&] { std::memcpy(&handle, value, size); });
  const Ref<Object> named = handle ? core::find_real_handle(handle) : nullptr;
  if (!named || !(is_a(*named, buffer_type) || is_a(*named, sampler_type)) ||
      (!named->is_live() && is_a(*named, buffer_type) && takes_integer(kernel, index)))
    return set_argument(call, index, nullptr);
  TRY(call.take_handle(static_cast<const HandleType&>(*named->identity().kind), handle));
  return set_argument(call, index, named->is_live() ? named : nullptr);
}

Result<> set_kernel_arg_pointer(Call& call, cl_kernel /*kernel*/, cl_uint index,
                                const void* pointer) {
  return set_argument(call, index, TRY(allocation_at(call, pointer, "arg_value")));
}

Result<> set_kernel_exec_info(Call& call) {
  if (call.subject()) call.subject<Kernel>()->reaches_unnamed_memory = true;
  return call.forward();
}

Result<> clone_kernel(Call& call) {
  TRY(call.forward());
  if (!call.subject()) return {};
  auto& clone = static_cast<Kernel&>(*call.created);
  clone.arguments = call.subject<Kernel>()->arguments;
  clone.reaches_unnamed_memory = call.subject<Kernel>()->reaches_unnamed_memory;
  return {};
}

void add_use(Command& command, const Ref<Object>& object) {
  command.also_uses.push_back(object);
  if (is_a(*object, buffer_type)) {
    command.also_uses.emplace_back(static_cast<Buffer&>(*object).whole);
  } else if (!is_a(*object, sampler_type) &&
             static_cast<Memory&>(*object).location() == Location::shared) {
    command.may_tell_host = true;
  }
}

Result<> require_live_arguments(const Kernel& kernel) {
  for (const auto& [index, object] : kernel.arguments)
    TRY(core::require_live(*object, CL_INVALID_KERNEL_ARGS, role_of(kernel, index)));
  return {};
}

Result<> launch(Call& call, cl_command_queue /*queue*/, cl_kernel handle) {
  Command& command = call.command();
  command.action = "kernel";
  if (const auto* kernel = find_live<Kernel>(handle, kernel_type)) {
    TRY(require_live_arguments(*kernel));
    command.kernel = kernel->identity().name;
    command.may_tell_host = kernel->reaches_unnamed_memory;
    for (const auto& [index, object] : kernel->arguments) add_use(command, object);
  }
  return call.forward();
}

Result<> enqueue_native_kernel(Call& call) {
  distrust_all_host_memory();
  call.command().action = "host function";
  call.command().may_tell_host = true;
  // It may run before the driver returns.
  if (call.queue()) learn(call.queue()->unknown_tasks());
  learn(call.waits_for());
  return call.forward();
}

Result<> record_launch(Call& call, cl_command_buffer_khr /*buffer*/, cl_command_queue /*queue*/,
                       const cl_properties* /*properties*/, cl_kernel handle) {
  const Ref<Kernel> kernel = find_live<Kernel>(handle, kernel_type);
  if (kernel) TRY(require_live_arguments(*kernel));
  TRY(call.forward());
  if (!kernel || !call.subject()) return {};
  for (const auto& [index, object] : kernel->arguments) {
    call.subject<CommandBuffer>()->uses.push_back(
        {object, kernel->identity().name, core::current_site()});
  }
  return {};
}

// Its signature, and the structs that say what changes, differ by revision.
Result<> update_commands(Call& call) {
  if (call.subject()) call.subject<CommandBuffer>()->uses.clear();
  return call.forward();
}

Result<> enqueue_command_buffer(Call& call, cl_uint count, cl_command_queue* queues) {
  const auto* buffer = call.subject<CommandBuffer>();
  if (!buffer) return call.forward();
  call.use_queue(buffer->queue);
  if (count != 0 && core::is_readable(queues, sizeof *queues)) {
    TRY(call.take_handle(queue_type, queues[0]));
    call.use_queue(count == 1 ? find_live<Queue>(queues[0], queue_type) : nullptr);
  }
  call.command().action = "command buffer";
  for (const CommandBuffer::Use& use : buffer->uses) {
    if (use.object->is_live()) {
      add_use(call.command(), use.object);
      continue;
    }
    core::report_stale_use(
        *use.object, fmt::format("kernel \"{}\" of {} uses", use.kernel.text(), buffer->describe()),
        core::Severity::error, use.recorded);
    return Failure{CL_INVALID_OPERATION};
  }
  return call.forward();
}

[[gnu::constructor]] void observe_kernels() {
  OBSERVE(clSetKernelArg, set_kernel_arg);
  OBSERVE(clSetKernelArgSVMPointer, set_kernel_arg_pointer);
  OBSERVE(clSetKernelArgMemPointerINTEL, set_kernel_arg_pointer);
  OBSERVE(clSetKernelExecInfo, set_kernel_exec_info);
  OBSERVE(clCloneKernel, clone_kernel);
  OBSERVE(clEnqueueNDRangeKernel, launch);
  OBSERVE(clEnqueueTask, launch);
  OBSERVE(clEnqueueNativeKernel, enqueue_native_kernel);
  OBSERVE(clCommandNDRangeKernelKHR, record_launch);
  OBSERVE(clUpdateMutableCommandsKHR, update_commands);
  OBSERVE(clEnqueueCommandBufferKHR, enqueue_command_buffer);
}

}  // namespace
}  // namespace gpumock::layer::opencl
