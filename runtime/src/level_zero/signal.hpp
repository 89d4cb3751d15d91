// Native events. Commands share them, since one must outlive every command that names it.
#pragma once

#include "level_zero/objects.hpp"

namespace gpumock::rt::detail::zero {

struct event_pool {
  context owner;
  owned<ze_event_pool_handle_t> native;
};

struct native_event {
  std::shared_ptr<const event_pool> pool;  // null for one of the application's
  owned<ze_event_handle_t> native;
};

using signal = std::shared_ptr<const native_event>;

// Hands out each slot of a pool once, so that no event is ever reset. For one thread at a time.
class signal_source {
 public:
  signal next(const context& owner);

 private:
  std::shared_ptr<const event_pool> pool_;
  std::uint32_t used_ = 0;
};

inline void await(const signal& awaited) {
  api().zeEventHostSynchronize(awaited->native.get(), no_timeout);
}

inline bool is_signalled(const signal& polled) {
  return api().zeEventQueryStatus.poll(polled->native.get());
}

}  // namespace gpumock::rt::detail::zero
