// Virtual memory, and what a process exports. It opens its own handles, as Level Zero allows.
#include <sys/mman.h>

#include "unittests/mock_level_zero/support.hpp"

namespace gpumock::level_zero::tests {
namespace {

constexpr size_t page = size_t{64} << 10;

class LevelZeroSharing : public FakeTest {
 protected:
  static int* reserve(Rig& rig, size_t bytes) {
    void* range = nullptr;
    // The older validation layer refuses a null hint.
    EXPECT_OK(zeVirtualMemReserve(rig.context, &range, bytes, &range));
    rig.own(range, [&rig, range, bytes] { return zeVirtualMemFree(rig.context, range, bytes); });
    return static_cast<int*>(range);
  }
  static ze_physical_mem_handle_t physical_page(Rig& rig) {
    ze_physical_mem_desc_t desc{.stype = ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC, .size = page};
    ze_physical_mem_handle_t made = nullptr;
    EXPECT_OK(zePhysicalMemCreate(rig.context, rig.device, &desc, &made));
    rig.own(made, [&rig, made] { return zePhysicalMemDestroy(rig.context, made); });
    return made;
  }
  static void map(Rig& rig, int* at, ze_physical_mem_handle_t memory,
                  ze_memory_access_attribute_t access = ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE) {
    EXPECT_OK(zeVirtualMemMap(rig.context, at, page, memory, 0, access));
  }
  static void fill_now(Rig& rig, int* memory, int value) {
    ze_command_list_handle_t list = rig.list();
    fill(list, memory, value);
    rig.run(list);
  }
};

TEST_F(LevelZeroSharing, TwoMappingsOfOnePageAreTheSameBytes) {
  Rig rig;
  ze_physical_mem_handle_t memory = physical_page(rig);
  int* first = reserve(rig, 2 * page);
  int* second = first + page / sizeof(int);
  map(rig, first, memory);
  map(rig, second, memory);
  fill_now(rig, first, 7);
  EXPECT_EQ(rig.read(second), Integers(count, 7));

  ze_command_list_handle_t list = rig.list();
  fill(list, first, 1);
  fill(list, second, 2);
  rig.run(list);
  EXPECT_EQ(take_rules(), Strings{"race"});
}

TEST_F(LevelZeroSharing, AKernelKeepsToItsRightsAndToWhatIsMapped) {
  NEEDS_SPIRV();
  for (const char* rule : {"out-of-bounds", "use-after-release"}) {
    Rig rig;
    int* values = reserve(rig, page);
    map(rig, values, physical_page(rig));
    fill_now(rig, values, 2);
    ze_command_list_handle_t list = rig.list();
    launch_scale(list, rig.kernel("scale"), values, 3);
    rig.run(list);
    EXPECT_EQ(rig.read(values), Integers(count, 6));

    EXPECT_OK(rule == std::string("out-of-bounds")
                  ? zeVirtualMemSetAccessAttribute(rig.context, values, page,
                                                   ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY)
                  : zeVirtualMemUnmap(rig.context, values, page));
    ze_command_queue_handle_t queue = rig.queue();
    EXPECT_OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));
    zeCommandQueueSynchronize(queue, forever);
    EXPECT_EQ(take_rules(), Strings{rule});
  }
}

TEST_F(LevelZeroSharing, AnOpenedHandleHasTheExportersBytes) {
  Rig rig;
  int* mapped = reserve(rig, page);
  map(rig, mapped, physical_page(rig));
  for (int* exported : {rig.on_device(), rig.host(), mapped}) {
    fill_now(rig, exported, 4);
    ze_ipc_mem_handle_t handle{};
    EXPECT_OK(zeMemGetIpcHandle(rig.context, exported, &handle));
    void* opened = nullptr;
    EXPECT_OK(zeMemOpenIpcHandle(rig.context, rig.device, handle, 0, &opened));
    EXPECT_EQ(rig.read(static_cast<int*>(opened)), Integers(count, 4));
    fill_now(rig, static_cast<int*>(opened), 5);
    EXPECT_EQ(rig.read(exported), Integers(count, 5));
    EXPECT_OK(zeMemCloseIpcHandle(rig.context, opened));
  }
  void* opened = nullptr;
  EXPECT_REFUSED(INVALID_ARGUMENT,
                 zeMemOpenIpcHandle(rig.context, rig.device, {"made up"}, 0, &opened));
}

TEST_F(LevelZeroSharing, TheFileOfExportedHostMemoryStartsWithItsBytes) {
  Rig rig;
  const ze_external_memory_export_desc_t as_file{ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC,
                                                 nullptr, ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF};
  const ze_host_mem_alloc_desc_t desc{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, &as_file, 0};
  void* memory = nullptr;
  EXPECT_OK(zeMemAllocHost(rig.context, &desc, 64, 1, &memory));
  *static_cast<int*>(memory) = 7;
  ze_external_memory_export_fd_t file{ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD, nullptr,
                                      as_file.flags, -1};
  ze_memory_allocation_properties_t properties{};
  properties.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES;
  properties.pNext = &file;
  EXPECT_OK(zeMemGetAllocProperties(rig.context, memory, &properties, nullptr));
  void* mapped = mmap(nullptr, 64, PROT_READ, MAP_SHARED, file.fd, 0);
  ASSERT_NE(mapped, MAP_FAILED);
  EXPECT_EQ(*static_cast<int*>(mapped), 7);
  munmap(mapped, 64);
  EXPECT_OK(zeMemFree(rig.context, memory));
}

TEST_F(LevelZeroSharing, AnOpenedPoolHasTheExportersSignalsAndTimes) {
  Rig rig;
  ze_event_pool_handle_t pool =
      rig.pool(ZE_EVENT_POOL_FLAG_IPC | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP);
  ze_ipc_event_pool_handle_t handle{};
  EXPECT_OK(zeEventPoolGetIpcHandle(pool, &handle));
  ze_event_pool_handle_t opened = nullptr;
  EXPECT_OK(zeEventPoolOpenIpcHandle(rig.context, handle, &opened));
  rig.own(opened, [opened] { return zeEventPoolCloseIpcHandle(opened); });
  ze_event_handle_t events[] = {rig.event(pool), rig.event(opened)};
  EXPECT_CODE(NOT_READY, zeEventQueryStatus(events[1]));
  ze_command_list_handle_t list = rig.list();
  fill(list, rig.on_device(), 1, {.signal = events[0]});
  rig.run(list);
  EXPECT_OK(zeEventHostSynchronize(events[1], forever));
  ze_kernel_timestamp_result_t times[2]{};
  for (const int i : {0, 1}) EXPECT_OK(zeEventQueryKernelTimestamp(events[i], &times[i]));
  EXPECT_LT(times[1].global.kernelStart, times[1].global.kernelEnd);
  EXPECT_EQ(times[1].global.kernelEnd, times[0].global.kernelEnd);
}

}  // namespace
}  // namespace gpumock::level_zero::tests
