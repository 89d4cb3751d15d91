// The driver, contexts and memory.
#include "level_zero/graph.hpp"
#include "level_zero/recording.hpp"

namespace gpumock::rt::detail {
namespace zero {
namespace {

class zero_buffer final : public buffer_impl {
 public:
  zero_buffer(void* address, const buffer_info& facts, ownership rule)
      : buffer_impl(identity_of(address), facts), rule_(rule) {}

  ~zero_buffer() override {
    if (rule_ == ownership::keep) return;
    api().zeMemFree.unchecked(handle_of(info.owner), native_cast<void*>(id.handle));
  }

 private:
  ownership rule_;
};

class zero_driver final : public driver {
 public:
  std::vector<platform> platforms() const override { return find_platforms(); }
  std::vector<device> devices(const platform& owner) const override { return find_devices(owner); }

  context create_context(std::span<const device> members) const override {
    const device& target = only_device(members);
    const ze_context_desc_t description{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    auto made = api().zeContextCreate.create(api().zeContextDestroy, handle_of(info(target).owner),
                                             &description);
    return wrap<context>(std::move(made), context_info{{target}});
  }

  queue create_queue(const context& owner, const device& target,
                     const queue_options& /*options*/) const override {
    return create_immediate_queue(owner, target);
  }

  buffer create_buffer(const context& owner, std::size_t byte_size) const override {
    constexpr std::size_t alignment = 128;  // of the widest vector type
    const ze_device_mem_alloc_desc_t description{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void* address = nullptr;
    api().zeMemAllocDevice(handle_of(owner), &description, byte_size, alignment,
                           handle_of(info(owner).devices.front()), &address);
    return access::wrap<buffer>(
        std::make_shared<zero_buffer>(address, buffer_info{owner, byte_size}, ownership::transfer));
  }

  program create_program(const context& owner, code_format format, std::string_view code,
                         const std::string& build_options) const override {
    if (format == code_format::spirv) return build_module(owner, code, build_options);
    throw exception(errc::feature_not_supported, "level_zero takes no code of this format");
  }

  kernel create_kernel(const program& source, const std::string& name) const override {
    return find_kernel(source, name);
  }

  std::string graph_obstacle(const device& target, const graph_options& kind) const override {
    return kind.native_recording ? recording_obstacle(target) : "";
  }

  executable_graph build_graph(const graph_info& where, std::span<const graph_node> nodes,
                               keep_alive& kept) const override {
    return build_list_graph(where, nodes, kept);
  }

  std::unique_ptr<native_recording> create_recording(const graph_info& where) const override {
    return create_graph_recording(where);
  }
};

}  // namespace
}  // namespace zero

const driver& level_zero_driver() {
  static_assert(std::is_trivially_destructible_v<zero::zero_driver>);
  static const zero::zero_driver instance;
  return instance;
}

using zero_interop = interop<backend::level_zero>;

ze_driver_handle_t zero_interop::get_native(const platform& value) {
  return zero::handle_of(value);
}
ze_device_handle_t zero_interop::get_native(const device& value) { return zero::handle_of(value); }
ze_context_handle_t zero_interop::get_native(const context& value) {
  return zero::handle_of(value);
}
void* zero_interop::get_native(const buffer& value) { return zero::handle_of(value); }
ze_module_handle_t zero_interop::get_native(const program& value) { return zero::handle_of(value); }
ze_kernel_handle_t zero_interop::get_native(const kernel& value) { return zero::handle_of(value); }

ze_event_handle_t zero_interop::get_native(const event& value) {
  return native_cast<ze_event_handle_t>(export_handle(value));
}

ze_command_list_handle_t zero_interop::get_native(const executable_graph& value) {
  return native_cast<ze_command_list_handle_t>(export_handle(value));
}

context zero_interop::make_context(const level_zero::context_input& native) {
  require_handle(erase_type(native.handle));
  require_backend(native.target, backend::level_zero);
  return zero::wrap<context>(zero::adopt(native.handle, native.rule, zero::api().zeContextDestroy),
                             context_info{{native.target}});
}

buffer zero_interop::make_buffer(const level_zero::input<void*>& native, const context& owner) {
  require_handle(erase_type(native.handle));
  void* start = nullptr;
  std::size_t size = 0;
  zero::api().zeMemGetAddressRange(zero::handle_of(owner), native.handle, &start, &size);
  const std::size_t offset = erase_type(native.handle) - erase_type(start);
  if (offset != 0 && native.rule == level_zero::ownership::transfer) {
    throw exception(errc::invalid, "only the start of an allocation can be transferred");
  }
  return access::wrap<buffer>(std::make_shared<zero::zero_buffer>(
      native.handle, buffer_info{owner, size - offset}, native.rule));
}

}  // namespace gpumock::rt::detail
