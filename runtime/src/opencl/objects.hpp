// The back end's objects, and the functions that put native references into them.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include <gpumock/runtime/opencl.hpp>

#include "access.hpp"
#include "opencl/reference.hpp"

namespace gpumock::rt::detail::ocl {

inline identity identity_of(const void* handle) {
  return {backend::opencl, reinterpret_cast<std::uintptr_t>(handle)};
}

// The object's handle, borrowed.
template <typename Object>
auto handle_of(const Object& value) {
  return reinterpret_cast<backend_return_t<backend::opencl, Object>>(impl_of(value).id.handle);
}

template <typename Object>
auto handles_of(std::span<const Object> values) {
  std::vector<backend_return_t<backend::opencl, Object>> handles;
  handles.reserve(values.size());
  for (const Object& value : values) handles.push_back(handle_of(value));
  return handles;
}

// An implementation that holds one native reference for as long as it lives.
template <typename Impl, typename Handle>
class holding : public Impl {
 public:
  template <typename Info>
  holding(reference<Handle> owned, Info facts)
      : Impl(identity_of(owned.get()), std::move(facts)), owned_(std::move(owned)) {}

  Handle handle() const { return owned_.get(); }

 private:
  reference<Handle> owned_;
};

// For the objects that have no behaviour of their own.
template <typename Object, typename Native, typename Info>
Object wrap(std::unique_ptr<Native, releaser> owned, Info facts) {
  using impl = holding<described<Info>, Native*>;
  return access::wrap<Object>(std::make_shared<impl>(std::move(owned), std::move(facts)));
}

// Empty for a platform older than OpenCL 1.2, whose dispatch table lacks what the runtime calls.
std::optional<platform> wrap_platform(cl_platform_id handle);
device wrap_device(reference<cl_device_id> owned, const platform& owner);
queue wrap_queue(reference<cl_command_queue> owned, queue_info facts);
// For an event of the application's, whose queue is the application's to flush.
event wrap_foreign_event(reference<cl_event> owned, const context& owner);
kernel wrap_kernel(reference<cl_kernel> owned, const context& owner);

program build_program(const context& owner, code_format format, std::string_view code,
                      const std::string& options);

// Takes a platform's or a device's version text.
bool is_at_least(const std::string& version, int major, int minor);

// The device must advertise the extension.
template <typename Function>
entry_point<Function> extension_entry(const device& target, const char* extension,
                                      const char* name) {
  return {name, opencl::get_extension_function<Function*>(target, extension, name)};
}

// The arguments stay set while the result lives.
[[nodiscard]] std::unique_lock<std::mutex> set_arguments(const launch_command& launch);
// Enqueues a command on a native queue of that context and device.
reference<cl_event> enqueue(const queue_info& place, cl_command_queue target, const command& work,
                            std::vector<cl_event> wait_list = {});

inline constexpr const char* command_buffer_extension = "cl_khr_command_buffer";
executable_graph build_command_buffers(const graph_info& where, std::span<const graph_node> nodes,
                                       keep_alive& kept);
// Starts a replay after these events, whose queues are flushed. Gives the event of its end.
reference<cl_event> start_replay(const executable_graph& graph, std::vector<cl_event> wait_list);

}  // namespace gpumock::rt::detail::ocl
