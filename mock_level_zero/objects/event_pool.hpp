#pragma once

#include <map>

#include "core/sim/ipc_events.hpp"
#include "mock_level_zero/objects/context.hpp"

namespace gpumock::level_zero {

class EventPool : public core::Object {
 public:
  KNOWN_BY(ze_event_pool_handle_t, "destroyed", "hEventPool");

  EventPool(Context& its_context, const ze_event_pool_desc_t& desc, uint32_t its_counter_flags);

  Context& context;
  const ze_event_pool_flags_t flags;
  const uint32_t capacity;
  const uint32_t counter_flags;  // 0 unless its events are counter-based
  std::map<uint32_t, const core::Object*> events_by_index;
  std::optional<core::SharedFlags> shared;  // with ZE_EVENT_POOL_FLAG_IPC
  bool is_imported = false;
};

// The flags of a counter-based event, which is for immediate lists unless they say otherwise.
inline uint32_t with_list_type(uint32_t flags) {
  const bool is_for_regular_lists = (flags & ZE_EVENT_COUNTER_BASED_FLAG_NON_IMMEDIATE) != 0;
  return is_for_regular_lists ? flags : flags | ZE_EVENT_COUNTER_BASED_FLAG_IMMEDIATE;
}

}  // namespace gpumock::level_zero
