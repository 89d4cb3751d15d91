// The part of Sysman that describes a device, its memory and its processes. The handles of a driver
// and of a card serve for both APIs, whether zesInit or ZES_ENABLE_SYSMAN started Sysman.
#include <unistd.h>

#include <map>

#include "core/support/immortal.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/device.hpp"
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

bool has_uuid(const Device& device, const zes_uuid_t& uuid) {
  return std::ranges::equal(device.uuid().id, uuid.id);
}

}  // namespace

Result<> sysman_init(uint32_t flags) {
  TRY(require_at_most("flags", flags, 0x1));
  return init(0);
}

Result<> sysman_driver_get(uint32_t* count, zes_driver_handle_t* drivers) {
  return driver_get(count, drivers);
}

Result<> sysman_get_extension_properties(Driver& /*driver*/, uint32_t* count,
                                         ze_driver_extension_properties_t* output) {
  TRY(items_to_fill(count, output, 0));
  return {};
}

Result<> sysman_device_get(Driver& driver, uint32_t* count, zes_device_handle_t* devices) {
  return give_handles(count, devices, driver.cards());
}

Result<> sysman_get_device_by_uuid(Driver& driver, zes_uuid_t uuid, zes_device_handle_t* output,
                                   ze_bool_t* is_tile, uint32_t* tile_index) {
  for (const Device* card : driver.cards()) {
    const auto& tiles = card->sub_devices();
    const auto tile =
        std::ranges::find_if(tiles, [&](const Device* one) { return has_uuid(*one, uuid); });
    if (tile == tiles.end() && !has_uuid(*card, uuid)) continue;
    TRY(give(is_tile, tile != tiles.end()));
    TRY(give(tile_index, tile != tiles.end() ? (*tile)->index() : 0));
    return give(output, handle_of(*card));
  }
  // The application may be asking each driver in turn.
  return Failure{ZE_RESULT_ERROR_INVALID_ARGUMENT};
}

Result<> sysman_get_properties(Device& device, zes_device_properties_t* output) {
  auto& properties = TRY(given(output, "pProperties"));
  const Device& card = device.root();
  zes_device_properties_t answer{.core = properties.core,
                                 .numSubdevices = static_cast<uint32_t>(card.sub_devices().size()),
                                 .serialNumber = "unknown",
                                 .boardNumber = "unknown"};
  fill_in(answer.core, properties_of(card));
  const char* vendor = profile().vendor_id == 0x8086 ? "Intel(R) Corporation" : "unknown";
  copy_text(answer.brandName, vendor);
  copy_text(answer.vendorName, vendor);
  copy_text(answer.modelName, profile().name);
  copy_text(answer.driverVersion, profile().driver_version_text());
  fill_in(properties, answer);
  if (auto* more = TRY(find_extension<zes_device_ext_properties_t>(
          properties.pNext, ZES_STRUCTURE_TYPE_DEVICE_EXT_PROPERTIES))) {
    fill_in(*more, {.uuid = card.uuid(), .type = answer.core.type, .flags = answer.core.flags});
  }
  return {};
}

Result<> sysman_get_sub_device_properties(Device& device, uint32_t* count,
                                          zes_subdevice_exp_properties_t* output) {
  const auto& tiles = device.root().sub_devices();
  const auto answers = TRY(items_to_fill(count, output, tiles.size()));
  for (size_t i = 0; i < answers.size(); ++i) {
    fill_in(answers[i], {.subdeviceId = tiles[i]->index(), .uuid = tiles[i]->uuid()});
  }
  return {};
}

Result<> sysman_get_state(Device& /*device*/, zes_device_state_t* output) {
  return give_properties(output, {.repaired = ZES_REPAIR_STATUS_UNSUPPORTED}, "pState");
}

Result<> sysman_pci_get_properties(Device& device, zes_pci_properties_t* output) {
  return give_properties(output, {.address = {.bus = pci_bus_of(device)}, .maxSpeed = {-1, -1, -1}},
                         "pProperties");
}

// Each process has devices of its own, so it is the only one on them.
Result<> sysman_get_processes(Device& device, uint32_t* count, zes_process_state_t* output) {
  zes_engine_type_flags_t engines = 0;
  for (const Engine* engine : Engine::all()) {
    if (&engine->device().root() != &device.root()) continue;
    engines |= engine->group().computes ? ZES_ENGINE_TYPE_FLAG_COMPUTE : ZES_ENGINE_TYPE_FLAG_DMA;
  }
  for (auto& process : TRY(items_to_fill(count, output, 1))) {
    fill_in(process, {.processId = static_cast<uint32_t>(getpid()),
                      .memSize = device.root().allocated_bytes,
                      .engines = engines});
  }
  return {};
}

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

Result<> sysman_memory_get_state(zes_mem_handle_t handle, zes_mem_state_t* output) {
  const MemoryModule& module = TRY(lookup<MemoryModule>(handle));
  return give_properties(
      output,
      {.health = ZES_MEM_HEALTH_OK, .free = module.device.free_memory(), .size = module.size()},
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
