// What only Level Zero has: its types, ownership, command queues, and the driver's graph ids.
#ifdef GPUMOCK_RT_HAS_LEVEL_ZERO
#include <gpumock/runtime/level_zero.hpp>

#include "natives.hpp"

namespace runtime_tests::level_zero_only {

using rt::level_zero::ownership;
using testing::Each;
using testing::ElementsAre;

template <typename Object, typename Native>
constexpr bool gives = std::is_same_v<rt::backend_return_t<level_zero, Object>, Native>;
template <typename Object, typename Native>
constexpr bool gives_and_takes = gives<Object, Native>&&
    std::is_same_v<decltype(rt::backend_input_t<level_zero, Object>::handle), Native>;

static_assert(
    maps_to<level_zero, rt::platform, ze_driver_handle_t> &&
    maps_to<level_zero, rt::device, ze_device_handle_t> &&
    gives_and_takes<rt::context, ze_context_handle_t> &&
    gives_and_takes<rt::queue, std::variant<ze_command_queue_handle_t, ze_command_list_handle_t>> &&
    gives_and_takes<rt::event, ze_event_handle_t> && gives_and_takes<rt::buffer, void*> &&
    gives_and_takes<rt::program, ze_module_handle_t> &&
    gives_and_takes<rt::kernel, ze_kernel_handle_t> &&
    gives<rt::executable_graph, ze_command_list_handle_t>);

class RuntimeLevelZero : public DeviceTest {
 protected:
  RuntimeLevelZero() : DeviceTest(level_zero) {}

  ze_command_queue_handle_t create_command_queue(ze_context_handle_t owner,
                                                 std::uint32_t ordinal = 0) const {
    const ze_command_queue_desc_t description{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                              .ordinal = ordinal};
    ze_command_queue_handle_t made = nullptr;
    NATIVE(level_zero, zeCommandQueueCreate, owner, native_device, &description, &made);
    return made;
  }

  template <typename Function>
  Function* fetch(const char* name) const {
    void* address = nullptr;
    NATIVE(level_zero, zeDriverGetExtensionFunctionAddress, native_driver, name, &address);
    return reinterpret_cast<Function*>(address);
  }

  ze_driver_handle_t native_driver = rt::get_native<level_zero>(device.get_platform());
  ze_device_handle_t native_device = rt::get_native<level_zero>(device);
  ze_context_handle_t native_context = rt::get_native<level_zero>(context);
};

TEST_F(RuntimeLevelZero, TransferDestroysAndKeepDoesNot) {
  GPUMOCK_NEEDS_FAKE();
  const std::string code = kernels_code(rt::code_format::spirv);
  const ze_context_desc_t of_context{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  const ze_device_mem_alloc_desc_t of_memory{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  const ze_event_pool_desc_t of_pool{.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, .count = 1};
  const ze_event_desc_t of_event{ZE_STRUCTURE_TYPE_EVENT_DESC};
  const ze_kernel_desc_t of_kernel{.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "scale"};
  const ze_module_desc_t of_module{.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                                   .inputSize = code.size(),
                                   .pInputModule = reinterpret_cast<const uint8_t*>(code.data())};
  ze_event_pool_handle_t pool = nullptr;
  NATIVE(level_zero, zeEventPoolCreate, native_context, &of_pool, 0, nullptr, &pool);
  const std::size_t before = gpumock::live_objects().size();

  ze_context_handle_t own = nullptr;
  void* memory = nullptr;
  ze_event_handle_t event = nullptr;
  ze_module_handle_t built = nullptr;
  ze_kernel_handle_t function = nullptr;
  NATIVE(level_zero, zeContextCreate, native_driver, &of_context, &own);
  NATIVE(level_zero, zeMemAllocDevice, own, &of_memory, 16, 0, native_device, &memory);
  NATIVE(level_zero, zeEventCreate, pool, &of_event, &event);
  NATIVE(level_zero, zeModuleCreate, own, native_device, &of_module, &built, nullptr);
  NATIVE(level_zero, zeKernelCreate, built, &of_kernel, &function);
  ze_command_queue_handle_t executor = create_command_queue(own);

  for (const ownership rule : {ownership::keep, ownership::transfer}) {
    EXPECT_EQ(gpumock::live_objects().size(), before + 6);
    const rt::context made = rt::make_context<level_zero>({own, device, rule});
    rt::make_event<level_zero>({event, rule}, context);
    const rt::kernel scale = rt::make_kernel<level_zero>(
        {function, rule, rt::make_program<level_zero>({built, rule}, made)}, made);
    rt::make_queue<level_zero>({executor, rule}, made)
        .launch(scale, 4, {rt::make_buffer<level_zero>({memory, rule}, made), 2});
  }
  EXPECT_EQ(gpumock::live_objects().size(), before);
  NATIVE(level_zero, zeEventPoolDestroy, pool);
}

TEST_F(RuntimeLevelZero, ACommandQueueRunsCommandsAndGraphs) {
  const rt::queue made = rt::make_queue<level_zero>(
      {create_command_queue(native_context), ownership::transfer}, context);
  const rt::command_graph graph(made);
  graph.add_launch(kernel("scale"), 4, {buffer, 3});
  made.fill(buffer.slice(0, 4), 5, queue.copy(input, buffer));
  made.replay(graph.finalize());
  made.enqueue_native_command([](const rt::interop_handle& handle) {
    EXPECT_EQ(handle.get_native_queue<level_zero>().index(), 0U);
  });
  made.wait();
  EXPECT_THAT(download(buffer), ElementsAre(15, 6, 9, 12));
  EXPECT_RT_ERROR(feature_not_supported, "immediate command list",
                  new_recording(made).begin_recording(made));
}

TEST_F(RuntimeLevelZero, ACopyEngineFillsWithAPatternWiderThanItsOwn) {
  GPUMOCK_NEEDS_FAKE();
  const rt::queue copier = rt::make_queue<level_zero>(
      {create_command_queue(native_context, 1), ownership::transfer, 1}, context);
  copier.fill(buffer, std::array{6, 7}).wait();
  EXPECT_THAT(download(buffer), ElementsAre(6, 7, 6, 7));
}

TEST_F(RuntimeLevelZero, PlatformsAndSubDevicesRoundTrip) {
  EXPECT_TRUE(rt::make_platform<level_zero>(native_driver) == device.get_platform());
  EXPECT_RT_ERROR(invalid, "null", rt::make_device<level_zero>(nullptr));
  EXPECT_RT_ERROR(invalid, "null", rt::make_queue<level_zero>({{}, ownership::keep}, context));
  std::uint32_t count = 1;
  ze_device_handle_t tile = nullptr;
  NATIVE(level_zero, zeDeviceGetSubDevices, native_device, &count, &tile);
  if (count == 0) GTEST_SKIP() << "the device has no sub-devices";
  const rt::queue on_tile(rt::make_device<level_zero>(tile));
  EXPECT_TRUE(on_tile.get_device().is_sub_device());
  on_tile.fill(rt::buffer(on_tile.get_context(), 4), 0).wait();
}

TEST_F(RuntimeLevelZero, ARecordingHasTheDriversId) {
  GPUMOCK_NEEDS_FAKE();
  const rt::command_graph earlier(queue);
  const rt::command_graph graph = new_recording(queue);
  graph.begin_recording(queue);
  queue.fill(buffer, 1);
  graph.end_recording();
  std::uint64_t id = 0;
  EXPECT_EQ(fetch<ze_result_t(ze_graph_handle_t, std::uint64_t*)>("zeGraphGetIdExt")(
                rt::level_zero::get_recorded_graph(graph), &id),
            ZE_RESULT_SUCCESS);
  EXPECT_EQ(graph.id(), id);
  EXPECT_GT(id, earlier.id());
  EXPECT_RT_ERROR(invalid, "no native recording", rt::level_zero::get_recorded_graph(earlier));
}

// The fake raises unsafe-lookup if it is asked.
TEST_F(RuntimeLevelZero, AnOldDriverRecordsButIsNeverAskedForIds) {
  GPUMOCK_NEEDS_OPTIONS("profile=intel-gpu-1.14");
  const rt::command_graph graph = new_recording(queue);
  graph.begin_recording(queue);
  queue.fill(buffer, 4);
  graph.end_recording();
  EXPECT_RT_ERROR(feature_not_supported, "unsupported: zeGraphGetIdExt needs driver 1.15.38921",
                  graph.id());
  queue.replay(graph.finalize());
  EXPECT_THAT(download(buffer), Each(4));
  EXPECT_GT(rt::command_graph(queue).id(), 0U);
}

TEST_F(RuntimeLevelZero, ACaptureLeftOpenIsAnErrorAndIsClosed) {
  GPUMOCK_NEEDS_OPTIONS("profile=intel-gpu-1.14");
  const auto leaves_open = [&](const rt::interop_handle& handle) {
    auto* list = std::get<ze_command_list_handle_t>(handle.get_native_queue<level_zero>());
    EXPECT_EQ(fetch<ze_result_t(void*, void*)>("zeCommandListBeginGraphCaptureExp")(list, nullptr),
              ZE_RESULT_SUCCESS);
  };
  EXPECT_RT_ERROR(invalid, "left a capture open", queue.enqueue_native_command(leaves_open));
  queue.fill(buffer, 2);
  EXPECT_THAT(download(buffer), Each(2));
}

TEST_F(RuntimeLevelZero, WaitingFreesTheBuffersThatCommandsHeld) {
  GPUMOCK_NEEDS_FAKE();
  void* address = nullptr;
  rt::event filled;
  {
    const rt::buffer temporary(context, 4);
    address = rt::get_native<level_zero>(temporary);
    filled = queue.fill(temporary, 0);
  }
  EXPECT_THAT(address, gpumock::IsLive());
  filled.wait();
  EXPECT_THAT(address, gpumock::IsReleased());
}

}  // namespace runtime_tests::level_zero_only
#endif
