// The part of Sysman that runtimes ask to describe a device. As under ZES_ENABLE_SYSMAN, a device's
// handle serves for both APIs.
#include <map>

#include "core/support/immortal.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/objects/device.hpp"
#include "mock_level_zero/profile.hpp"

namespace gpumock::level_zero {
namespace {

class MemoryModule : public core::Object {
 public:
  KNOWN_BY(zes_mem_handle_t, "released", "hMemory");

  explicit MemoryModule(Device& its_device) : Object(kind), device(its_device) { make_permanent(); }

  uint64_t size() const { return device.share_of(profile().total_memory); }

  Device& device;
};

struct MemoryModulesByDevice : std::map<const Device*, MemoryModule*> {};

// One for each tile of the root device.
std::vector<MemoryModule*> memory_modules_of(Device& root) {
  std::vector<MemoryModule*> modules;
  for (Device* tile : root.sub_devices().empty() ? std::vector{&root} : root.sub_devices()) {
    MemoryModule*& module = core::immortal<MemoryModulesByDevice>()[tile];
    if (!module) module = &create<MemoryModule>(*tile);
    modules.push_back(module);
  }
  return modules;
}

}  // namespace

Result<> sysman_enum_memory_modules(Device& device, uint32_t* count, zes_mem_handle_t* output) {
  return give_handles(count, output, memory_modules_of(device.root()));
}

Result<> sysman_memory_get_properties(zes_mem_handle_t handle, zes_mem_properties_t* output) {
  const MemoryModule& module = TRY(lookup<MemoryModule>(handle));
  const bool is_tile = module.device.parent() != nullptr;
  return give_properties(output,
                         {.type = ZES_MEM_TYPE_HBM,
                          .onSubdevice = is_tile,
                          .subdeviceId = is_tile ? module.device.index() : 0,
                          .location = ZES_MEM_LOC_DEVICE,
                          .physicalSize = module.size(),
                          .busWidth = -1,
                          .numChannels = -1},
                         "pProperties");
}

// Allocations are counted for the root device, so its tiles are equally full.
Result<> sysman_memory_get_state(zes_mem_handle_t handle, zes_mem_state_t* output) {
  const MemoryModule& module = TRY(lookup<MemoryModule>(handle));
  const uint64_t free = profile().total_memory - module.device.root().allocated_bytes;
  return give_properties(
      output,
      {.health = ZES_MEM_HEALTH_OK, .free = module.device.share_of(free), .size = module.size()},
      "pState");
}

Result<> sysman_enum_fans(Device& /*device*/, uint32_t* count, zes_fan_handle_t* output) {
  TRY(items_to_fill(count, output, 0));
  return {};
}

// The specification's answer for a device that has no such domain.
Result<> sysman_get_card_power_domain(Device& /*device*/, zes_pwr_handle_t* output) {
  TRY(given(output, "phPower"));
  return Failure{ZE_RESULT_ERROR_UNSUPPORTED_FEATURE};
}

}  // namespace gpumock::level_zero
