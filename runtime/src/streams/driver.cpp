// Platforms, devices, contexts and memory.
#include <array>

#include "streams/objects.hpp"

namespace gpumock::rt::detail {
namespace streams {
namespace {

class stream_context final : public context_impl {
 public:
  stream_context(handle native, const device& target, bool opened)
      : context_impl({target.get_backend(), native}, {{target}}), opened_(opened) {}

  ~stream_context() override {
    const device& target = info.devices.front();
    if (opened_) vendor_of(target).close_context(native_cast<int>(handle_of(target)));
  }

 private:
  bool opened_;
};

platform describe_platform(const vendor& api) {
  api.start();
  int version = 0;
  api.driver_version(&version);
  platform_info facts{api.facts.platform_name, api.facts.company, api.version_text(version), {}};
  return access::wrap<platform>(
      std::make_shared<platform_impl>(identity{api.facts.which, 0}, std::move(facts)));
}

int count_devices(const vendor& api) {
  int count = 0;
  api.device_count(&count);
  return count;
}

device describe_device(const platform& owner, int ordinal) {
  const vendor& api = vendor_of(owner);
  const auto attribute = [&](int which) {
    int value = 0;
    api.device_attribute(&value, which, ordinal);
    return static_cast<std::uint32_t>(value);
  };
  std::array<char, 256> name{};
  api.device_name(name.data(), name.size() - 1, ordinal);
  std::size_t memory_size = 0;
  api.device_memory(&memory_size, ordinal);
  device_info facts{
      .owner = owner,
      .name = name.data(),
      .type = device_type::gpu,
      .compute_units = attribute(api.facts.compute_units_attribute),
      .memory_size = memory_size,
      .max_work_group_size = attribute(api.facts.max_threads_attribute),
  };
  return access::wrap<device>(std::make_shared<device_impl>(
      identity{api.facts.which, erase_type(ordinal)}, std::move(facts)));
}

buffer wrap_buffer(owned memory, const context& owner, std::size_t byte_size) {
  return access::wrap<buffer>(
      std::make_shared<holder<buffer_info>>(std::move(memory), buffer_info{owner, byte_size}));
}

class stream_driver final : public driver {
 public:
  constexpr explicit stream_driver(backend which) : which_(which) {}

  std::vector<platform> platforms() const override {
    return {describe_platform(vendor_for(which_))};
  }

  std::vector<device> devices(const platform& owner) const override {
    const int count = count_devices(vendor_for(which_));
    std::vector<device> found;
    found.reserve(count);
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      found.push_back(describe_device(owner, ordinal));
    }
    return found;
  }

  context create_context(std::span<const device> members) const override {
    const device& target = only_device(members);
    const handle native = vendor_for(which_).open_context(native_cast<int>(handle_of(target)));
    return access::wrap<context>(std::make_shared<stream_context>(native, target, /*opened=*/true));
  }

  queue create_queue(const context& owner, const device& /*target*/,
                     const queue_options& /*options*/) const override {
    const vendor& api = vendor_for(which_);
    owned stream;
    within(owner,
           [&] { stream = create(api.create_stream, api.destroy_stream, non_blocking_stream); });
    return wrap_queue(std::move(stream), owner, /*is_foreign=*/false);
  }

  buffer create_buffer(const context& owner, std::size_t byte_size) const override {
    const vendor& api = vendor_for(which_);
    owned memory;
    within(owner, [&] { memory = create(api.allocate, api.free_memory, byte_size); });
    return wrap_buffer(std::move(memory), owner, byte_size);
  }

  program create_program(const context& owner, code_format format, std::string_view code,
                         const std::string& build_options) const override {
    const std::string name(to_string(which_));
    if (!vendor_for(which_).takes(format)) {
      throw exception(errc::feature_not_supported, name + " takes no code of this format");
    }
    if (!build_options.empty()) throw exception(errc::invalid, name + " takes no build options");
    return load_program(owner, format, code);
  }

  kernel create_kernel(const program& source, const std::string& name) const override {
    return find_function(source, name);
  }

  std::string graph_obstacle(const device& /*target*/,
                             const graph_options& /*kind*/) const override {
    return {};
  }

  executable_graph build_graph(const graph_info& where, std::span<const graph_node> nodes,
                               keep_alive& kept) const override {
    return build_stream_graph(where, nodes, kept);
  }

  std::unique_ptr<native_recording> create_recording(const graph_info& where) const override {
    return create_capture(where);
  }

 private:
  backend which_;
};

}  // namespace

device borrow_device(backend which, int ordinal) {
  const platform owner = describe_platform(vendor_for(which));
  const int count = count_devices(vendor_for(which));
  if (ordinal >= 0 && ordinal < count) return describe_device(owner, ordinal);
  throw exception(errc::invalid, "there is no device " + std::to_string(ordinal) + " among " +
                                     std::to_string(count));
}

context borrow_context(backend which, handle native) {
  const vendor& api = vendor_for(which);
  api.start();
  const device target = borrow_device(which, api.device_of(native));
  return access::wrap<context>(std::make_shared<stream_context>(native, target, /*opened=*/false));
}

buffer borrow_buffer(handle native, const context& owner) {
  require_handle(native);
  handle start = 0;
  std::size_t size = 0;
  within(owner, [&] { vendor_of(owner).address_range(&start, &size, native); });
  return wrap_buffer({native, nullptr}, owner, start + size - native);
}

}  // namespace streams

const driver& cuda_driver() {
  static constexpr streams::stream_driver instance(backend::cuda);
  return instance;
}

const driver& hip_driver() {
  static constexpr streams::stream_driver instance(backend::hip);
  return instance;
}

}  // namespace gpumock::rt::detail
