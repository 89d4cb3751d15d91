// Finds and creates OpenCL objects.
#include <CL/cl_ext.h>

#include <algorithm>

#include "opencl/objects.hpp"

namespace gpumock::rt::detail {
namespace ocl {
namespace {

// Asks for the number of handles, then for the handles. `none` is the code for an empty list.
template <typename Handle, typename Function>
std::vector<Handle> enumerate(const entry_point<Function>& function, cl_int none, auto... leading) {
  cl_uint count = 0;
  const cl_int code = function.unchecked(leading..., 0, nullptr, &count);
  if (code == none) return {};
  check(function.name, code);
  std::vector<Handle> handles(count);
  if (count != 0) function(leading..., count, handles.data(), nullptr);
  return handles;
}

bool can_reorder(const device& target) {
  return api().clGetDeviceInfo.value<cl_command_queue_properties>(handle_of(target),
                                                                  CL_DEVICE_QUEUE_PROPERTIES) &
         CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

class icd_driver final : public driver {
 public:
  std::vector<platform> platforms() const override {
    std::vector<platform> found;
    for (cl_platform_id handle :
         enumerate<cl_platform_id>(api().clGetPlatformIDs, CL_PLATFORM_NOT_FOUND_KHR)) {
      if (auto usable = wrap_platform(handle)) found.push_back(std::move(*usable));
    }
    return found;
  }

  std::vector<device> devices(const platform& owner) const override {
    std::vector<device> found;
    for (cl_device_id handle : enumerate<cl_device_id>(api().clGetDeviceIDs, CL_DEVICE_NOT_FOUND,
                                                       handle_of(owner), CL_DEVICE_TYPE_ALL)) {
      found.push_back(wrap_device(retain(handle), owner));
    }
    return found;
  }

  std::vector<device> partition(const device& whole, std::uint32_t units_each) const override {
    const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, units_each, 0};
    cl_uint count = 0;
    api().clCreateSubDevices(handle_of(whole), equally, 0, nullptr, &count);

    // Nothing may throw between the creation of the parts and the moment that all have an owner.
    std::vector<cl_device_id> handles(count);
    std::vector<reference<cl_device_id>> owned(count);
    api().clCreateSubDevices(handle_of(whole), equally, count, handles.data(), nullptr);
    for (cl_uint index = 0; index < count; ++index) owned[index].reset(handles[index]);

    std::vector<device> parts;
    parts.reserve(count);
    for (auto& part : owned) parts.push_back(wrap_device(std::move(part), info(whole).owner));
    return parts;
  }

  context create_context(std::span<const device> members) const override {
    const std::vector<cl_device_id> handles = handles_of(members);
    const cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM,
        reinterpret_cast<cl_context_properties>(handle_of(info(members.front()).owner)), 0};
    auto owned =
        create(api().clCreateContext, properties, handles.size(), handles.data(), nullptr, nullptr);
    return wrap<context>(std::move(owned), context_info{{members.begin(), members.end()}});
  }

  queue create_queue(const context& owner, const device& target,
                     const queue_options& options) const override {
    // Running commands in order is one valid way to run them out of order.
    const bool in_order = options.in_order || !can_reorder(target);
    auto owned = create(api().clCreateCommandQueue, handle_of(owner), handle_of(target),
                        in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    return wrap_queue(std::move(owned), {owner, target, in_order});
  }

  buffer create_buffer(const context& owner, std::size_t byte_size) const override {
    auto owned =
        create(api().clCreateBuffer, handle_of(owner), CL_MEM_READ_WRITE, byte_size, nullptr);
    // NVIDIA's driver accepts any size, and fails at the first use.
    const auto holds_it = [&](const device& each) { return byte_size <= each.memory_size(); };
    if (std::ranges::none_of(info(owner).devices, holds_it)) {
      throw exception(errc::memory_allocation,
                      "no device of the context has " + std::to_string(byte_size) + " bytes");
    }
    return wrap<buffer>(std::move(owned), buffer_info{owner, byte_size});
  }

  program create_program(const context& owner, code_format format, std::string_view code,
                         const std::string& build_options) const override {
    return build_program(owner, format, code, build_options);
  }

  kernel create_kernel(const program& source, const std::string& name) const override {
    const auto& function = api().clCreateKernel;
    cl_int code = CL_SUCCESS;
    reference<cl_kernel> owned(function.unchecked(handle_of(source), name.c_str(), &code));
    if (code != CL_SUCCESS) throw call_failure(function.name, code, "kernel \"" + name + '"');
    return wrap_kernel(std::move(owned), info(source).owner);
  }

  std::string graph_obstacle(const device& target, const graph_options& kind) const override {
    if (kind.native_recording) return "OpenCL cannot record a queue";
    if (!target.has_extension(command_buffer_extension)) return "it lacks cl_khr_command_buffer";
    if (opencl::command_buffer_revision(target)) return {};
    return "it does not report its revision of cl_khr_command_buffer";
  }

  executable_graph build_graph(const graph_info& where, std::span<const graph_node> nodes,
                               keep_alive& kept) const override {
    return build_command_buffers(where, nodes, kept);
  }
};

}  // namespace
}  // namespace ocl

const driver& opencl_driver() {
  static_assert(std::is_trivially_destructible_v<ocl::icd_driver>);
  static const ocl::icd_driver instance;
  return instance;
}

}  // namespace gpumock::rt::detail
