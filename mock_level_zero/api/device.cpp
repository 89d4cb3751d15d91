#include "mock_level_zero/api/device.hpp"

#include "core/sim/device_clock.hpp"
#include "mock_level_zero/abi/entry_points.hpp"
#include "mock_level_zero/api/ipc.hpp"
#include "mock_level_zero/objects/driver.hpp"
#include "mock_level_zero/objects/engine.hpp"
#include "mock_level_zero/objects/waiting.hpp"

namespace gpumock::level_zero {
namespace {

uint32_t slices_of(const Device& device) {
  return std::max<uint32_t>(device.share_of(profile().slices), 1);
}

Device* visible_parent_of(const Device& device) {
  return device.stands_alone ? nullptr : device.parent();
}

}  // namespace

uint32_t pci_bus_of(Device& device) { return device.root().index() + 1; }

ze_device_properties_t properties_of(const Device& device) {
  const Profile& figures = profile();
  ze_device_properties_t properties{
      .type = ZE_DEVICE_TYPE_GPU,
      .vendorId = figures.vendor_id,
      .deviceId = figures.device_id,
      .flags = visible_parent_of(device) ? uint32_t{ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE} : 0,
      .subdeviceId = device.parent() ? device.index() : 0,
      .coreClockRate = figures.clock_mhz,
      .maxMemAllocSize = figures.max_allocation,
      .maxHardwareContexts = 65536,
      .numThreadsPerEU = figures.threads_per_unit,
      .physicalEUSimdWidth = figures.sub_group_sizes.front(),
      .numEUsPerSubslice = figures.units_per_sub_slice,
      .numSubslicesPerSlice = figures.sub_slices_per_slice,
      .numSlices = slices_of(device),
      .timerResolution = tick_ns,
      .timestampValidBits = global_timestamp_bits,
      .kernelTimestampValidBits = kernel_timestamp_bits,
      .uuid = device.uuid()};
  copy_text(properties.name, figures.name);
  return properties;
}

Result<> device_get(Driver& driver, uint32_t* count, ze_device_handle_t* devices) {
  return give_handles(count, devices, driver.devices());
}

Result<> device_get_sub_devices(Device& device, uint32_t* count, ze_device_handle_t* devices) {
  return give_handles(count, devices, device.sub_devices());
}

Result<> device_get_root_device(Device& device, ze_device_handle_t* root) {
  return give(root, handle_or_null(visible_parent_of(device)));
}

Result<uint32_t> runtime_translate_device_handle_to_identifier(Device& device) {
  const auto& devices = Driver::instance().devices();
  const auto found = std::ranges::find(devices, &device);
  REQUIRE_VALID(found != devices.end(), "zeDeviceGet does not list {}, so it has no identifier",
                device.describe());
  return static_cast<uint32_t>(found - devices.begin());
}

Result<ze_device_handle_t> runtime_translate_identifier_to_device_handle(uint32_t identifier) {
  const auto& devices = Driver::instance().devices();
  REQUIRE_VALID(identifier < devices.size(), "identifier is {}, but the last device is {}",
                identifier, devices.size() - 1);
  return handle_of(*devices[identifier]);
}

Result<> device_get_properties(Device& device, ze_device_properties_t* output) {
  auto& properties = TRY(given(output, "pDeviceProperties"));
  fill_in(properties, properties_of(device));
  // The newer type of the struct asks for ticks a second.
  if (__builtin_bit_cast(uint32_t, properties.stype) == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2) {
    properties.timerResolution = 1'000'000'000 / tick_ns;
  }
  const uint32_t graphs =
      profile().has_graphs ? ZE_RECORD_REPLAY_GRAPH_EXT_FLAG_IMMUTABLE_GRAPH : 0;
  const std::pair<ze_structure_type_t, uint32_t> extensions[] = {
      {ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT, profile().ip_version},
      {ZE_STRUCTURE_TYPE_EU_COUNT_EXT,
       properties.numSlices * properties.numSubslicesPerSlice * properties.numEUsPerSubslice},
      {ZE_STRUCTURE_TYPE_RECORD_REPLAY_GRAPH_EXP_PROPERTIES, graphs},
      {ZE_STRUCTURE_TYPE_RECORD_REPLAY_GRAPH_EXT_PROPERTIES, graphs},
      // Of a kernel, and synchronised with the host.
      {ZE_STRUCTURE_TYPE_EVENT_QUERY_KERNEL_TIMESTAMPS_EXT_PROPERTIES, 0x3}};
  for (const auto& [type, value] : extensions) TRY(answer_extension(properties.pNext, type, value));
  if (auto* mutations = TRY(find_extension<ze_mutable_command_list_exp_properties_t>(
          properties.pNext, ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_PROPERTIES))) {
    fill_in(*mutations, {.mutableCommandFlags = all_mutations});
  }
  return answer_extension<uint64_t>(properties.pNext,
                                    ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES,
                                    device.free_memory());
}

Result<> device_get_vector_widths(Device& /*device*/, uint32_t* count,
                                  ze_device_vector_width_properties_ext_t* output) {
  for (auto& widths : TRY(items_to_fill(count, output, 1))) {
    fill_in(widths, {.vector_width_size = profile().sub_group_sizes.front(),
                     .preferred = {16, 8, 4, 1, 1, 1, 8},
                     .native = {16, 8, 4, 1, 1, 1, 8}});
  }
  return {};
}

Result<> device_get_compute_properties(Device& /*device*/, ze_device_compute_properties_t* output) {
  const Profile& figures = profile();
  ze_device_compute_properties_t properties{
      .maxTotalGroupSize = figures.max_group_size,
      .maxGroupSizeX = figures.max_group_size,
      .maxGroupSizeY = figures.max_group_size,
      .maxGroupSizeZ = figures.max_group_size,
      .maxGroupCountX = UINT32_MAX,
      .maxGroupCountY = UINT32_MAX,
      .maxGroupCountZ = UINT32_MAX,
      .maxSharedLocalMemory = figures.local_memory,
      .numSubGroupSizes = static_cast<uint32_t>(figures.sub_group_sizes.size())};
  std::ranges::copy(figures.sub_group_sizes, properties.subGroupSizes);
  return give_properties(output, properties);
}

Result<> device_get_module_properties(Device& /*device*/, ze_device_module_properties_t* output) {
  constexpr ze_device_fp_flags_t ieee =
      ZE_DEVICE_FP_FLAG_DENORM | ZE_DEVICE_FP_FLAG_INF_NAN | ZE_DEVICE_FP_FLAG_ROUND_TO_NEAREST |
      ZE_DEVICE_FP_FLAG_ROUND_TO_ZERO | ZE_DEVICE_FP_FLAG_ROUND_TO_INF | ZE_DEVICE_FP_FLAG_FMA;
  TRY(give_properties(output, {.spirvVersionSupported = ZE_MAKE_VERSION(1, 5),
                               .flags = ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_FP64 |
                                        ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS,
                               .fp16flags = ieee,
                               .fp32flags = ieee | ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT,
                               .fp64flags = ieee,
                               .maxArgumentsSize = 2048,
                               .printfBufferSize = 4 << 20,
                               .nativeKernelSupported = {"gpumock"}}));
  return answer_extension(output->pNext, ZE_STRUCTURE_TYPE_SCHEDULING_HINT_EXP_PROPERTIES,
                          ZE_SCHEDULING_HINT_EXP_FLAG_OLDEST_FIRST |
                              ZE_SCHEDULING_HINT_EXP_FLAG_ROUND_ROBIN |
                              ZE_SCHEDULING_HINT_EXP_FLAG_STALL_BASED_ROUND_ROBIN);
}

Result<> device_get_queue_group_properties(Device& /*device*/, uint32_t* count,
                                           ze_command_queue_group_properties_t* output) {
  const auto groups = TRY(items_to_fill(count, output, profile().queue_groups.size()));
  for (size_t ordinal = 0; ordinal < groups.size(); ++ordinal) {
    const QueueGroup& group = profile().queue_groups[ordinal];
    fill_in(groups[ordinal], {.flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY,
                              .maxMemoryFillPatternSize = group.max_fill_pattern,
                              .numQueues = group.queues});
    if (group.computes) {
      groups[ordinal].flags |= ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE |
                               ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
    }
  }
  return {};
}

Result<> device_get_memory_properties(Device& device, uint32_t* count,
                                      ze_device_memory_properties_t* output) {
  for (auto& memory : TRY(items_to_fill(count, output, 1))) {
    fill_in(memory, {.maxClockRate = profile().clock_mhz,
                     .maxBusWidth = 64,
                     .totalSize = device.share_of(profile().total_memory),
                     .name = "HBM"});
    if (auto* more = TRY(find_extension<ze_device_memory_ext_properties_t>(
            memory.pNext, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_EXT_PROPERTIES))) {
      const uint32_t bytes_per_ns = memory.maxClockRate * (memory.maxBusWidth / 8) / 1000;
      fill_in(*more, {.type = ZE_DEVICE_MEMORY_EXT_TYPE_HBM,
                      .physicalSize = memory.totalSize,
                      .readBandwidth = bytes_per_ns,
                      .writeBandwidth = bytes_per_ns,
                      .bandwidthUnit = ZE_BANDWIDTH_UNIT_BYTES_PER_NANOSEC});
    }
  }
  return {};
}

Result<> device_get_memory_access_properties(Device& /*device*/,
                                             ze_device_memory_access_properties_t* output) {
  constexpr ze_memory_access_cap_flags_t plain = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
  constexpr ze_memory_access_cap_flags_t atomic = plain | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
  return give_properties(output, {.hostAllocCapabilities = plain,
                                  .deviceAllocCapabilities = atomic,
                                  .sharedSingleDeviceAllocCapabilities = atomic,
                                  .sharedCrossDeviceAllocCapabilities = plain});
}

Result<> device_get_cache_properties(Device& device, uint32_t* count,
                                     ze_device_cache_properties_t* output) {
  for (auto& cache : TRY(items_to_fill(count, output, 1))) {
    fill_in(cache, {.cacheSize = device.share_of(profile().cache_size)});
  }
  return {};
}

Result<> device_get_image_properties(Device& /*device*/, ze_device_image_properties_t* output) {
  return give_properties(output, image_limits());
}

// Zeros say that the device shares no memory with other APIs.
Result<> device_get_external_memory_properties(Device& /*device*/,
                                               ze_device_external_memory_properties_t* output) {
  return give_properties(output, {.memoryAllocationImportTypes = external_memory_types,
                                  .memoryAllocationExportTypes = external_memory_types});
}

Result<> device_get_peer_properties(ze_device_handle_t handle, ze_device_handle_t peer,
                                    ze_device_p2p_properties_t* output) {
  TRY(lookup<Device>(peer, "hPeerDevice"));
  TRY(lookup<Device>(handle));
  return give_properties(output, {.flags = ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS});
}

Result<> device_can_access_peer(Device& /*device*/, ze_device_handle_t peer, ze_bool_t* answer) {
  TRY(lookup<Device>(peer, "hPeerDevice"));
  return give(answer, 1);
}

Result<> device_pci_get_properties(Device& device, ze_pci_ext_properties_t* output) {
  return give_properties(output,
                         {.address = {.bus = pci_bus_of(device)}, .maxSpeed = {-1, -1, -1}});
}

Result<> device_get_status(Device& /*device*/) { return {}; }

Result<> device_synchronize(Device& device) {
  core::Tasks ends;
  for (const Engine* engine : Engine::all()) {
    if (!device.includes(engine->device())) continue;
    ends.insert(ends.end(), engine->ends().begin(), engine->ends().end());
  }
  return await(ends, forever);
}

Result<> device_get_global_timestamps(Device& /*device*/, uint64_t* host_time,
                                      uint64_t* device_time) {
  // Runtimes go on from here with the host's clock, and compare the result with a command's times.
  TRY(give(host_time, core::tie_clock_to_host()));
  return give(device_time, global_ticks(core::read_device_clock()));
}

}  // namespace gpumock::level_zero
