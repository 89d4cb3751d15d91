#include "mock_opencl/api/context.hpp"

#include "core/ledger/handles.hpp"
#include "mock_opencl/abi/entry_points.hpp"

namespace gpumock::opencl {
namespace {

using ContextProperties = PropertyList<cl_context_properties>;
using ErrorFunction = decltype(Context::ErrorCallback::function);

Result<ContextProperties> read_context_properties(const cl_context_properties* given) {
  auto properties = TRY(ContextProperties::read(
      given, {CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC}, CL_INVALID_PROPERTY));
  const auto user_sync = properties.value_or(CL_CONTEXT_INTEROP_USER_SYNC, CL_FALSE);
  REQUIRE(user_sync == CL_FALSE || user_sync == CL_TRUE, CL_INVALID_PROPERTY,
          "CL_CONTEXT_INTEROP_USER_SYNC is {}", user_sync);
  return properties;
}

// Null if they name none.
Result<Platform*> platform_named_in(const ContextProperties& properties) {
  const cl_context_properties* value = properties.find(CL_CONTEXT_PLATFORM);
  if (!value) return nullptr;
  return &TRY(lookup<Platform>(reinterpret_cast<cl_platform_id>(*value), "CL_CONTEXT_PLATFORM"));
}

Result<cl_context> make_context(std::vector<Device*> devices, ContextProperties properties,
                                ErrorFunction on_error, void* user_data) {
  REQUIRE(on_error || !user_data, CL_INVALID_VALUE, "user_data is given without pfn_notify");
  REQUIRE(devices.front()->properties().get<cl_bool>(CL_DEVICE_AVAILABLE), CL_DEVICE_NOT_AVAILABLE,
          "{} is not available", devices.front()->describe());
  return handle_of(create<Context>(std::move(devices), std::move(properties),
                                   Context::ErrorCallback{on_error, user_data}));
}

bool is_resource_error(core::Code code) {
  return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES ||
         code == CL_OUT_OF_HOST_MEMORY;
}

}  // namespace

Result<Device&> lookup_device_of(const core::Object& owner, const std::vector<Device*>& devices,
                                 cl_device_id handle, const Role& role) {
  Device& device = TRY(lookup<Device>(handle, role));
  if (device.is_part_of_any(devices)) return device;
  return core::reject(Rule::wrong_context, CL_INVALID_DEVICE,
                      fmt::format("{} is {}, which is not a device of {}", role.text(),
                                  device.describe(), owner.describe()),
                      {&owner});
}

Failure reject_mixed_contexts(const core::Object& object, const Context& its_context,
                              const core::Object& peer, const Context& peers_context,
                              const Role& role) {
  const std::string wanted =
      &peer == &peers_context
          ? fmt::format("not of {}", peer.describe())
          : fmt::format("but {} is of {}", peer.describe(), peers_context.describe());
  return core::reject(Rule::wrong_context, CL_INVALID_CONTEXT,
                      fmt::format("{} is {} of {}, {}", role.text(), object.describe(),
                                  its_context.describe(), wanted),
                      {&object, &peer});
}

void notify_context_of_error(const void* handle, core::Code code) {
  const core::HandleSlot* slot = is_resource_error(code) ? core::find_handle(handle) : nullptr;
  const Context* context = slot ? ancestor<Context>(slot->object) : nullptr;
  if (!context || !context->on_error().function) return;
  core::Call& call = *core::Call::current();
  call.after_unlock(
      [callback = context->on_error(),
       message = fmt::format("{} error executing {}", call.entry().api->names.code_name(code),
                             call.entry().name)] {
        callback.function(message.c_str(), nullptr, 0, callback.user_data);
      });
}

Result<cl_context> create_context(const cl_context_properties* given, cl_uint count,
                                  const cl_device_id* handles, ErrorFunction on_error,
                                  void* user_data) {
  auto properties = TRY(read_context_properties(given));
  const Platform* platform = TRY(platform_named_in(properties));
  REQUIRE(count > 0, CL_INVALID_VALUE, "num_devices is 0");
  TRY(core::host_array(handles, count, CL_INVALID_VALUE, "devices"));
  std::vector<Device*> devices;
  for (cl_uint i = 0; i < count; ++i) {
    Device& device = TRY(lookup<Device>(handles[i], {"devices", i}));
    if (!platform) platform = &device.platform();
    if (&device.platform() != platform) {
      return core::reject(
          Rule::wrong_platform, CL_INVALID_DEVICE,
          fmt::format("devices[{}] is {} of {}, but the context is for {}", i, device.describe(),
                      device.platform().describe(), platform->describe()));
    }
    // The specification has duplicates ignored.
    if (std::ranges::find(devices, &device) == devices.end()) devices.push_back(&device);
  }
  return make_context(std::move(devices), std::move(properties), on_error, user_data);
}

Result<cl_context> create_context_from_type(const cl_context_properties* given, cl_device_type type,
                                            ErrorFunction on_error, void* user_data) {
  auto properties = TRY(read_context_properties(given));
  const Platform* platform = TRY(platform_named_in(properties));
  auto devices = TRY((platform ? platform : platforms().front())->devices_of_type(type));
  return make_context(std::move(devices), std::move(properties), on_error, user_data);
}

Result<> retain_context(cl_context handle) { return retain<Context>(handle); }

Result<> release_context(cl_context handle) { return release<Context>(handle); }

Result<> get_context_info(Context& context, const Query& query) {
  switch (query.name) {
    case CL_CONTEXT_REFERENCE_COUNT:
      return query.answer<cl_uint>(context.references());
    case CL_CONTEXT_NUM_DEVICES:
      return query.answer<cl_uint>(context.devices().size());
    case CL_CONTEXT_DEVICES:
      return query.answer_list(handles_of(context.devices()));
    case CL_CONTEXT_PROPERTIES:
      return query.answer_list(context.properties().words());
    default:
      return query.unknown();
  }
}

Result<> set_context_destructor_callback(Context& context, void (*callback)(cl_context, void*),
                                         void* user_data) {
  REQUIRE(callback, CL_INVALID_VALUE, "pfn_notify is null");
  context.destructor_callbacks.add(
      [=, handle = handle_of(context)] { callback(handle, user_data); });
  return {};
}

}  // namespace gpumock::opencl
