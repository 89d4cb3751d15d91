// Drivers, devices, contexts, the loader's tables, and the old driver.
#include <dlfcn.h>
#include <level_zero/loader/ze_loader.h>

#include <cstring>

#include "unittests/mock_level_zero/support.hpp"
#include "unittests/support/bug_kinds.hpp"

namespace gpumock::level_zero::tests {
namespace {

class LevelZeroDriver : public FakeTest {};

struct Row {
  const char* function;
  const char* table;
  unsigned since;
  bool is_modelled;
};

std::vector<Row> slot_rows() {
  std::vector<Row> rows;
  const char* table = nullptr;
  constexpr unsigned no_slot = UINT_MAX;
#define HELPER(getter, family) table = #getter;
#define MODELLED(function, body, purpose, risk, form, since) \
  rows.push_back({#function, table, since, true});
#define NOT_MODELLED(function, since) rows.push_back({#function, table, since, false});
#include "mock_level_zero/abi/entry_points.def"
  std::erase_if(rows, [](const Row& row) { return row.since == no_slot; });
  return rows;
}

// No function has more parameters.
ze_result_t call_with_zeros(void* function) {
  using Widest = ze_result_t(long, long, long, long, long, long, long, long, long, long, long, long,
                             long, long);
  return reinterpret_cast<Widest*>(function)(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
}

ze_result_t get_table(const char* getter, uint32_t version, void** table) {
  void* fake = dlopen("libmock_level_zero.so", RTLD_NOW | RTLD_NOLOAD);
  return reinterpret_cast<ze_result_t (*)(uint32_t, void**)>(dlsym(fake, getter))(version, table);
}

Strings extension_names() {
  uint32_t found = 0;
  EXPECT_OK(zeDriverGetExtensionProperties(the_driver(), &found, nullptr));
  std::vector<ze_driver_extension_properties_t> extensions(found);
  EXPECT_OK(zeDriverGetExtensionProperties(the_driver(), &found, extensions.data()));
  Strings names;
  for (const auto& extension : extensions) names.emplace_back(extension.name);
  return names;
}

uint32_t driver_version() {
  ze_driver_properties_t properties{ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  EXPECT_OK(zeDriverGetProperties(the_driver(), &properties));
  return properties.driverVersion;
}

TEST_F(LevelZeroDriver, IsLoadedAsOftenAsItIsNamed) {
  const std::string named = std::getenv("ZE_ENABLE_ALT_DRIVERS");
  EXPECT_EQ(all_drivers().size(), named.find(',') == std::string::npos ? 1U : 2U);
}

TEST_F(LevelZeroDriver, DescribesItself) {
  ze_api_version_t version{};
  EXPECT_OK(zeDriverGetApiVersion(the_driver(), &version));
  EXPECT_EQ(version, ZE_MAKE_VERSION(1, 18));
  EXPECT_GE(driver_version(), 0x010F9809U);
  const Strings names = extension_names();
  for (const char* name : {"ZE_experimental_global_offset", "ZE_extension_record_replay_graph",
                           "ZE_experimental_record_replay_graph"}) {
    EXPECT_EQ(std::ranges::count(names, name), 1) << name;
  }
  ze_driver_ipc_properties_t sharing{ZE_STRUCTURE_TYPE_DRIVER_IPC_PROPERTIES, nullptr, 7};
  EXPECT_OK(zeDriverGetIpcProperties(the_driver(), &sharing));
  EXPECT_EQ(sharing.flags, ZE_IPC_PROPERTY_FLAG_MEMORY | ZE_IPC_PROPERTY_FLAG_EVENT_POOL);
  EXPECT_EQ(function_by_name("zeNoSuchFunction"), nullptr);

  void* address = nullptr;
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDriverGetApiVersion(the_driver(), nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDriverGetProperties(the_driver(), nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDriverGetIpcProperties(the_driver(), nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER,
                 zeDriverGetExtensionProperties(the_driver(), nullptr, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER,
                 zeDriverGetExtensionFunctionAddress(the_driver(), nullptr, &address));
  EXPECT_REFUSED(INVALID_NULL_POINTER,
                 zeDriverGetExtensionFunctionAddress(the_driver(), "zeGraphCreateExp", nullptr));
}

TEST_F(LevelZeroDriver, AnswersTheNewerQueries) {
  NEEDS_NEW_LOADER();
  OneValue type{ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC, nullptr, ZE_INIT_DRIVER_TYPE_FLAG_GPU};
  uint32_t found = 0;
  EXPECT_OK(NEWER(zeInitDrivers)(&found, nullptr, &type));
  EXPECT_EQ(found, all_drivers().size());

  ze_context_handle_t context = NEWER(zeDriverGetDefaultContext)(the_driver());
  EXPECT_OK(zeContextGetStatus(context));
  EXPECT_REFUSED(INVALID_ARGUMENT, zeContextDestroy(context));
  const char* text = nullptr;
  EXPECT_OK(NEWER(zeDriverGetLastErrorDescription)(the_driver(), &text));
  EXPECT_STREQ(text, "ZE_RESULT_ERROR_INVALID_ARGUMENT");
  // With several drivers, the loader offers these only if it need not wrap their handles.
  if (wraps_handles()) return;
  EXPECT_OK(NEWER(zerGetLastErrorDescription)(&text));
  EXPECT_EQ(NEWER(zerGetDefaultContext)(), context);
  EXPECT_EQ(NEWER(zerTranslateIdentifierToDeviceHandle)(0), all_devices()[0]);
  EXPECT_EQ(NEWER(zerTranslateDeviceHandleToIdentifier)(all_devices()[0]), 0U);
  EXPECT_FINDING("invalid-call", EXPECT_FALSE(NEWER(zerTranslateIdentifierToDeviceHandle)(9)));
}

// This is what shows that the table's order is the loader's.
TEST_F(LevelZeroDriver, EachExportOfTheLoaderReachesItsOwnSlot) {
  if (validates() || wraps_handles()) GTEST_SKIP() << "the loader does not pass null handles on";
  set_option("stacks", "off");
  size_t reached = 0;
  for (const Row& row : slot_rows()) {
    const std::string name = row.function;
    void* function = loader_export(row.function);
    const bool starts_the_loader = name.find("Init") != std::string::npos ||
                                   name.ends_with("DriverGet") || name.starts_with("zer");
    if (!function || starts_the_loader || name == "zeDriverGetDefaultContext") continue;
    const ze_result_t result = call_with_zeros(function);
    EXPECT_EQ(call_count(name), 1U) << name;
    const ze_result_t refusal = name == "zeModuleDynamicLink" || name == "zeModuleInspectLinkageExt"
                                    ? ZE_RESULT_ERROR_INVALID_NULL_POINTER
                                    : ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
    EXPECT_EQ(result, row.is_modelled ? refusal : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE) << name;
    EXPECT_EQ(take_rules(), Strings{row.is_modelled ? "invalid-call" : "unsupported-call"}) << name;
    ++reached;
  }
  EXPECT_GT(reached, 250U);
}

TEST_F(LevelZeroDriver, WritesExactlyTheSlotsOfTheVersionThatIsAskedFor) {
  const std::vector<Row> rows = slot_rows();
  for (const unsigned version : {4, 13, 18, 30}) {
    for (const Row& row : rows) {
      const auto is_asked_for = [&](const Row& other) {
        return other.table == row.table && other.since <= version;
      };
      void* table[128]{};
      EXPECT_OK(get_table(row.table, ZE_MAKE_VERSION(1, version), table));
      const auto written = std::ranges::find(table, nullptr) - table;
      ASSERT_EQ(written, std::ranges::count_if(rows, is_asked_for)) << row.table << version;
    }
  }
  void* table[2]{};
  EXPECT_CODE(ERROR_UNSUPPORTED_VERSION,
              get_table("zeGetGlobalProcAddrTable", ZE_MAKE_VERSION(2, 0), table));
  EXPECT_CODE(ERROR_INVALID_NULL_POINTER,
              get_table("zeGetGlobalProcAddrTable", ZE_MAKE_VERSION(1, 4), nullptr));
}

TEST_F(LevelZeroDriver, AnOldOneLacksTheNewerFunctions) {
  GPUMOCK_NEEDS_OPTIONS("profile=intel-gpu-1.14");
  EXPECT_LT(driver_version(), 0x010F9809U);
  EXPECT_EQ(std::ranges::count(extension_names(), "ZE_extension_record_replay_graph"), 0);
  EXPECT_EQ(function_by_name("zeGraphCreateExt"), nullptr);
  EXPECT_EQ(function_by_name("zeCommandListAppendHostFunction"), nullptr);
  Rig rig;
  ze_graph_handle_t graph = nullptr;
  EXPECT_OK(BY_NAME(zeGraphCreateExp)(rig.context, &graph, nullptr));
  EXPECT_OK(BY_NAME(zeGraphDestroyExp)(graph));
  if (!has_new_loader()) return;
  // That the loader exports it says nothing of the driver.
  const ze_result_t result = NEWER(zeGraphCreateExt)(rig.context, nullptr, &graph);
  EXPECT_EQ(result,
            wraps_handles() ? ZE_RESULT_ERROR_UNINITIALIZED : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
}

TEST_F(LevelZeroDriver, AskingAnOldOneForGraphIdsIsUnsafe) {
  GPUMOCK_NEEDS_OPTIONS("profile=intel-gpu-1.14");
  EXPECT_FINDING(IsFinding("unsafe-lookup", testing::HasSubstr("driver 1.14.37022")),
                 EXPECT_EQ(function_by_name("zeGraphGetIdExt"), nullptr));
  gpumock::tests::check_bug_kind({"unsafe-lookup"}, [](bool buggy) {
    if (buggy || driver_version() >= 0x010F9809) function_by_name("zeGraphGetIdExt");
  });
}

TEST_F(LevelZeroDriver, ADeadWrapperIsNotTakenForItsNeighbour) {
  Rig rig;
  std::vector<ze_event_handle_t> events(6);
  for (ze_event_handle_t& event : events) {
    event = rig.disown(rig.event());
    EXPECT_EQ(refcount(event), 1);
  }
  for (ze_event_handle_t event : events) {
    EXPECT_OK(zeEventDestroy(event));
    EXPECT_TRUE(detail::is_released(event));
  }
}

TEST_F(LevelZeroDriver, TheHarnessAndFunctionsByNameTakeTheLoadersHandles) {
  Rig rig;
  void* translated = nullptr;
  EXPECT_OK(zelLoaderTranslateHandle(ZEL_HANDLE_CONTEXT, rig.context, &translated));
  EXPECT_EQ(translated != rig.context, wraps_handles());
  EXPECT_EQ(live<ze_context_handle_t>().at(0).handle, translated);
  for (void* context : {translated, static_cast<void*>(rig.context)}) {
    ze_graph_handle_t graph = nullptr;
    EXPECT_OK(BY_NAME(zeGraphCreateExp)(ze_context_handle_t(context), &graph, nullptr));
    EXPECT_REFCOUNT_DELTA(graph, -1, BY_NAME(zeGraphDestroyExp)(graph));
  }
  ze_event_handle_t event = rig.disown(rig.event());
  EXPECT_EQ(refcount(event), 1);
  EXPECT_OK(zeEventDestroy(event));
  EXPECT_TRUE(detail::is_released(event));

  ze_graph_handle_t graph = nullptr;
  const void* address_of_handle[8] = {translated};
  EXPECT_RAISES("invalid-handle", ERROR_INVALID_ARGUMENT,
                BY_NAME(zeGraphCreateExp)(ze_context_handle_t(address_of_handle), &graph, nullptr));
}

TEST_F(LevelZeroDriver, DevicesDescribeThemselves) {
  ze_device_handle_t device = all_devices().at(0);
  ze_eu_count_ext_t units{ZE_STRUCTURE_TYPE_EU_COUNT_EXT};
  ze_device_properties_t basics{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, &units};
  EXPECT_OK(zeDeviceGetProperties(device, &basics));
  EXPECT_STREQ(basics.name, "gpumock Level Zero GPU");
  EXPECT_EQ(basics.pNext, &units);
  EXPECT_EQ(units.numTotalEUs, 1024U);
  ze_device_properties_t newer{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};
  EXPECT_OK(zeDeviceGetProperties(device, &newer));
  EXPECT_EQ(newer.timerResolution * basics.timerResolution, 1'000'000'000U);

  ze_device_compute_properties_t compute{ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  EXPECT_OK(zeDeviceGetComputeProperties(device, &compute));
  EXPECT_EQ(compute.maxTotalGroupSize, 1024U);
  EXPECT_EQ(compute.subGroupSizes[compute.numSubGroupSizes - 1], 32U);
  ze_device_module_properties_t modules{ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
  EXPECT_OK(zeDeviceGetModuleProperties(device, &modules));
  EXPECT_TRUE(modules.flags & ZE_DEVICE_MODULE_FLAG_FP64);
  ze_device_memory_access_properties_t access{ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
  EXPECT_OK(zeDeviceGetMemoryAccessProperties(device, &access));
  EXPECT_TRUE(access.deviceAllocCapabilities && !access.sharedSystemAllocCapabilities);
  ze_device_image_properties_t images{ZE_STRUCTURE_TYPE_DEVICE_IMAGE_PROPERTIES, nullptr, 9};
  EXPECT_OK(zeDeviceGetImageProperties(device, &images));
  EXPECT_EQ(images.maxImageDims1D, 16384U);
  ze_device_external_memory_properties_t external{
      ZE_STRUCTURE_TYPE_DEVICE_EXTERNAL_MEMORY_PROPERTIES, nullptr, 9};
  EXPECT_OK(zeDeviceGetExternalMemoryProperties(device, &external));
  EXPECT_EQ(external.memoryAllocationImportTypes,
            ZE_EXTERNAL_MEMORY_TYPE_FLAG_OPAQUE_FD | ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF);
  uint32_t found = 1;
  ze_device_cache_properties_t cache{ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES};
  EXPECT_OK(zeDeviceGetCacheProperties(device, &found, &cache));
  EXPECT_EQ(cache.cacheSize, 427819008U);
  EXPECT_OK(zeDeviceGetStatus(device));
  uint64_t host[2]{};
  uint64_t ticks[2]{};
  for (const int i : {0, 1}) EXPECT_OK(zeDeviceGetGlobalTimestamps(device, &host[i], &ticks[i]));
  EXPECT_TRUE(host[0] < host[1] && ticks[0] < ticks[1]);

  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDeviceGet(the_driver(), nullptr, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDeviceGetSubDevices(device, nullptr, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDeviceGetProperties(device, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDeviceGetComputeProperties(device, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDeviceGetModuleProperties(device, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDeviceGetMemoryAccessProperties(device, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDeviceGetImageProperties(device, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDeviceGetExternalMemoryProperties(device, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDeviceGetMemoryProperties(device, nullptr, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDeviceGetCacheProperties(device, nullptr, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDeviceGetP2PProperties(device, device, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDeviceCanAccessPeer(device, device, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDevicePciGetPropertiesExt(device, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeDeviceGetGlobalTimestamps(device, host, nullptr));
  EXPECT_REFUSED(INVALID_NULL_POINTER,
                 zeDeviceGetCommandQueueGroupProperties(device, nullptr, nullptr));
}

TEST_F(LevelZeroDriver, SysmanCountsFreeMemoryAndHasNoFanOrPowerDomain) {
  Rig rig;
  uint32_t found = 3;
  zes_mem_handle_t modules[3]{};
  EXPECT_OK(zesDeviceEnumMemoryModules(rig.device, &found, modules));
  ASSERT_EQ(found, 2U);
  zes_mem_properties_t properties{ZES_STRUCTURE_TYPE_MEM_PROPERTIES};
  EXPECT_OK(zesMemoryGetProperties(modules[1], &properties));
  EXPECT_TRUE(properties.onSubdevice && properties.subdeviceId == 1);
  zes_mem_state_t before{ZES_STRUCTURE_TYPE_MEM_STATE};
  zes_mem_state_t after = before;
  EXPECT_OK(zesMemoryGetState(modules[0], &before));
  rig.on_device(2048);
  EXPECT_OK(zesMemoryGetState(modules[0], &after));
  EXPECT_EQ(before.size, uint64_t{64} << 30);
  EXPECT_EQ(before.free - after.free, 1024U);
  EXPECT_REFUSED(INVALID_NULL_POINTER, zesMemoryGetState(modules[0], nullptr));

  found = 0;
  EXPECT_OK(zesDeviceEnumFans(rig.device, &found, nullptr));
  EXPECT_EQ(found, 0U);
  zes_pwr_handle_t power = nullptr;
  EXPECT_CODE(ERROR_UNSUPPORTED_FEATURE, zesDeviceGetCardPowerDomain(rig.device, &power));
}

TEST_F(LevelZeroDriver, ListsGiveNoMoreThanIsAskedForOrThere) {
  ze_command_queue_group_properties_t groups[3]{};
  for (auto& group : groups) group.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
  uint32_t found = 1;
  EXPECT_OK(zeDeviceGetCommandQueueGroupProperties(all_devices()[0], &found, groups));
  EXPECT_TRUE(groups[0].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE);
  EXPECT_EQ(groups[1].numQueues, 0U);
  found = 3;
  EXPECT_OK(zeDeviceGetCommandQueueGroupProperties(all_devices()[0], &found, groups));
  EXPECT_EQ(found, 2U);
  EXPECT_EQ(groups[1].flags, ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY);
}

TEST_F(LevelZeroDriver, SubDevicesShareTheirRootAndDoWork) {
  ze_device_handle_t root = all_devices().at(0);
  ze_device_handle_t tiles[2]{};
  uint32_t found = 2;
  EXPECT_OK(zeDeviceGetSubDevices(root, &found, tiles));
  ze_device_properties_t properties{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  EXPECT_OK(zeDeviceGetProperties(tiles[1], &properties));
  EXPECT_TRUE(properties.flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE);
  EXPECT_EQ(properties.subdeviceId, 1U);
  ze_device_memory_properties_t memory{ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
  found = 1;
  EXPECT_OK(zeDeviceGetMemoryProperties(tiles[1], &found, &memory));
  EXPECT_EQ(memory.totalSize, uint64_t{64} << 30);

  Rig rig(tiles[1]);
  int* values = rig.on_device();
  fill(rig.immediate({.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS}), values, 5);
  EXPECT_EQ(rig.read(values), Integers(count, 5));
  if (!has_new_loader()) return;
  ze_device_handle_t parent = nullptr;
  EXPECT_OK(NEWER(zeDeviceGetRootDevice)(tiles[1], &parent));
  EXPECT_EQ(parent, root);
  EXPECT_OK(NEWER(zeDeviceGetRootDevice)(root, &parent));
  EXPECT_EQ(parent, nullptr);
}

TEST_F(LevelZeroDriver, SeveralDevicesAreToldApart) {
  GPUMOCK_NEEDS_OPTIONS("devices=3");
  auto devices = all_devices();
  ASSERT_EQ(devices.size(), 3U);
  ze_pci_ext_properties_t pci{ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
  EXPECT_OK(zeDevicePciGetPropertiesExt(devices[2], &pci));
  EXPECT_EQ(pci.address.bus, 3U);
  ze_bool_t can_access = 0;
  EXPECT_OK(zeDeviceCanAccessPeer(devices[0], devices[1], &can_access));
  ze_device_p2p_properties_t peers{ZE_STRUCTURE_TYPE_DEVICE_P2P_PROPERTIES};
  EXPECT_OK(zeDeviceGetP2PProperties(devices[0], devices[1], &peers));
  EXPECT_TRUE(can_access && peers.flags == ZE_DEVICE_P2P_PROPERTY_FLAG_ACCESS);

  const ze_context_desc_t desc{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_context_handle_t narrow = nullptr;
  EXPECT_OK(zeContextCreateEx(the_driver(), &desc, 2, devices.data(), &narrow));
  const ze_command_queue_desc_t queue_desc{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
  ze_command_queue_handle_t queue = nullptr;
  EXPECT_RAISES("wrong-context", ERROR_INVALID_ARGUMENT,
                zeCommandQueueCreate(narrow, devices[2], &queue_desc, &queue));
  EXPECT_OK(zeContextDestroy(narrow));

  Rig rig;
  ze_command_list_handle_t list = rig.list();
  rig.device = devices[1];
  EXPECT_FINDING("wrong-context", rig.run(list));
}

TEST_F(LevelZeroDriver, ContextsCheckTheirArguments) {
  ze_context_desc_t desc{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  ze_context_handle_t context = nullptr;
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeContextCreate(the_driver(), nullptr, &context));
  EXPECT_REFUSED(INVALID_NULL_POINTER, zeContextCreate(the_driver(), &desc, nullptr));
  if (survives_null_handles()) {
    EXPECT_REFUSED(INVALID_SIZE, zeContextCreateEx(the_driver(), &desc, 1, nullptr, &context));
  }
  desc.flags = 2;
  EXPECT_REFUSED(INVALID_ENUMERATION, zeContextCreate(the_driver(), &desc, &context));
}

}  // namespace
}  // namespace gpumock::level_zero::tests
