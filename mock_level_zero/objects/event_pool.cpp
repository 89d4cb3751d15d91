#include "mock_level_zero/objects/event_pool.hpp"

namespace gpumock::level_zero {

EventPool::EventPool(Context& its_context, const ze_event_pool_desc_t& desc,
                     uint32_t its_counter_flags)
    : Object(kind),
      context(its_context),
      flags(desc.flags),
      capacity(desc.count),
      counter_flags(its_counter_flags) {
  add_parent(context);
}

}  // namespace gpumock::level_zero
