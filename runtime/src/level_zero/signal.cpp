#include "level_zero/signal.hpp"

namespace gpumock::rt::detail::zero {

signal signal_source::next(const context& owner) {
  constexpr std::uint32_t pool_size = 256;
  if (!pool_ || used_ == pool_size) {
    const ze_event_pool_desc_t description{.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                                           .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                           .count = pool_size};
    ze_device_handle_t target = handle_of(info(owner).devices.front());
    pool_ = std::make_shared<event_pool>(
        event_pool{owner, api().zeEventPoolCreate.create(api().zeEventPoolDestroy, handle_of(owner),
                                                         &description, 1, &target)});
    used_ = 0;
  }
  const ze_event_desc_t description{.stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
                                    .index = used_++,
                                    .signal = ZE_EVENT_SCOPE_FLAG_HOST,
                                    .wait = ZE_EVENT_SCOPE_FLAG_HOST};
  return std::make_shared<native_event>(native_event{
      pool_, api().zeEventCreate.create(api().zeEventDestroy, pool_->native.get(), &description)});
}

}  // namespace gpumock::rt::detail::zero
