#include "mock_level_zero/objects/event_pool.hpp"

#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/context.hpp"

namespace gpumock::level_zero {

Result<> event_pool_create(Context& context, const ze_event_pool_desc_t* desc_pointer,
                           uint32_t device_count, ze_device_handle_t* device_handles,
                           ze_event_pool_handle_t* output) {
  const auto& desc = TRY(given(desc_pointer, "desc"));
  auto& pool = TRY(given(output, "phEventPool"));
  TRY(require_at_most("desc->flags", desc.flags, 0xf));
  REQUIRE(desc.count > 0, ZE_RESULT_ERROR_INVALID_SIZE, "desc->count is 0");
  const auto devices = TRY(counted_array(device_handles, device_count, "phDevices"));
  for (size_t i = 0; i < devices.size(); ++i) {
    TRY(lookup_device_of(context, devices[i], {"phDevices", i}));
  }
  const OneValue* counters =
      TRY(find_extension(desc.pNext, ZE_STRUCTURE_TYPE_COUNTER_BASED_EVENT_POOL_EXP_DESC));
  if (counters) TRY(require_at_most("the flags of counter-based events", counters->value, 0x3));
  REQUIRE(!counters || (desc.flags & ZE_EVENT_POOL_FLAG_IPC) == 0,
          ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
          "a pool of counter-based events cannot be shared with another process");
  const uint32_t counter_flags = counters ? with_list_type(counters->value) : 0;
  std::optional<core::SharedFlags> shared;
  if ((desc.flags & ZE_EVENT_POOL_FLAG_IPC) != 0) shared = core::SharedFlags::create(desc.count);
  EventPool& created = create<EventPool>(context, desc, counter_flags);
  created.shared = std::move(shared);
  pool = handle_of(created);
  return {};
}

Result<> event_pool_destroy(ze_event_pool_handle_t handle) { return destroy<EventPool>(handle); }

Result<> event_pool_get_context_handle(EventPool& pool, ze_context_handle_t* output) {
  return give(output, handle_of(pool.context));
}

Result<> event_pool_get_flags(EventPool& pool, ze_event_pool_flags_t* output) {
  return give(output, pool.flags);
}

}  // namespace gpumock::level_zero
