#include "mock_level_zero/objects/driver.hpp"

#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/abi/tables.hpp"
#include "mock_level_zero/profile.hpp"

namespace gpumock::level_zero {
namespace {

constexpr uint32_t first_version_with_graph_ids = 0x010F9809;  // 1.15.38921

Result<> check_lookup_is_safe(const NamedFunction& function) {
  const uint32_t version = profile().driver_version;
  if (function.offer != Offer::graph_ids || version >= first_version_with_graph_ids) return {};
  return core::reject(
      Rule::unsafe_lookup, ZE_RESULT_ERROR_INVALID_ARGUMENT,
      fmt::format("driver {} is asked for {}, which corrupts memory on drivers before "
                  "1.15.38921; check driverVersion first",
                  profile().driver_version_text(), function.name));
}

bool is_offered(const NamedFunction& function) {
  switch (function.offer) {
    case Offer::graphs:
      return profile().advertises("ZE_extension_record_replay_graph");
    case Offer::experimental_graphs:
      return profile().advertises("ZE_experimental_record_replay_graph");
    case Offer::graph_ids:
      return profile().driver_version >= first_version_with_graph_ids;
    default:
      return function.since <= ZE_MINOR_VERSION(profile().api_version);
  }
}

}  // namespace

Result<> init(ze_init_flags_t flags) {
  TRY(require_at_most("flags", flags, ZE_INIT_FLAG_GPU_ONLY | ZE_INIT_FLAG_VPU_ONLY));
  if (flags == ZE_INIT_FLAG_VPU_ONLY || Driver::instance().cards().empty()) {
    return Failure{ZE_RESULT_ERROR_UNINITIALIZED};
  }
  return {};
}

Result<> init_drivers(uint32_t* count, ze_driver_handle_t* drivers, OneValue* desc) {
  const uint32_t types = TRY(given(desc, "desc")).value;
  REQUIRE(types != 0, ZE_RESULT_ERROR_INVALID_ENUMERATION, "desc->flags names no type of driver");
  if ((types & ZE_INIT_DRIVER_TYPE_FLAG_GPU) == 0) return give_handles<Driver>(count, drivers, {});
  return driver_get(count, drivers);
}

Result<> driver_get(uint32_t* count, ze_driver_handle_t* drivers) {
  return give_handles<Driver>(count, drivers, {&Driver::instance()});
}

Result<> driver_get_api_version(Driver& /*driver*/, ze_api_version_t* version) {
  return give(version, static_cast<ze_api_version_t>(profile().api_version));
}

Result<> driver_get_properties(Driver& /*driver*/, ze_driver_properties_t* output) {
  auto& properties = TRY(given(output, "pDriverProperties"));
  fill_in(properties, {.uuid = {"gpumock"}, .driverVersion = profile().driver_version});
  return answer_extension(properties.pNext, ZE_STRUCTURE_TYPE_DRIVER_MEMORY_FREE_EXT_PROPERTIES,
                          ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE |
                              ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE);
}

Result<> driver_get_ipc_properties(Driver& /*driver*/, ze_driver_ipc_properties_t* output) {
  return give_properties(output,
                         {.flags = ZE_IPC_PROPERTY_FLAG_MEMORY | ZE_IPC_PROPERTY_FLAG_EVENT_POOL},
                         "pIpcProperties");
}

Result<> driver_get_extension_properties(Driver& /*driver*/, uint32_t* count,
                                         ze_driver_extension_properties_t* output) {
  const auto extensions = TRY(items_to_fill(count, output, profile().extensions.size()));
  for (size_t i = 0; i < extensions.size(); ++i) {
    copy_text(extensions[i].name, profile().extensions[i]);
    extensions[i].version = ZE_MAKE_VERSION(1, 0);
  }
  return {};
}

Result<> driver_get_extension_function_address(Driver& /*driver*/, const char* name,
                                               void** output) {
  const NamedFunction* function = find_named_function(
      TRY(core::host_string(name, ZE_RESULT_ERROR_INVALID_NULL_POINTER, "name")));
  TRY(give(output, nullptr));
  if (function) TRY(check_lookup_is_safe(*function));
  if (!function || !is_offered(*function)) return Failure{ZE_RESULT_ERROR_INVALID_ARGUMENT};
  return give(output, function->address);
}

Result<> driver_get_last_error_description(Driver& /*driver*/, const char** text) {
  return runtime_get_last_error_description(text);
}

Result<> runtime_get_last_error_description(const char** text) {
  return give(text, last_error_name());
}

}  // namespace gpumock::level_zero
