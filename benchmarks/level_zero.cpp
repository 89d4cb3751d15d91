#include <bit>
#include <cstring>

#include "benchmarks/device.hpp"
#include "mock_level_zero/newer_api.hpp"

namespace gpumock::bench {
namespace {

// An immediate list, and the event through which the host waits for it under any loader.
struct ImmediateList {
  ze_command_list_handle_t list = nullptr;
  ze_event_pool_handle_t pool = nullptr;
  ze_event_handle_t done = nullptr;
};

class LevelZeroDevice : public Device {
 public:
  LevelZeroDevice() {
    std::uint32_t one = 1;
    CHECKED(zeInit(0));
    CHECKED(zeDriverGet(&one, &driver_));
    CHECKED(zeDeviceGet(driver_, &one, &device_));
    const ze_context_desc_t desc{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    CHECKED(zeContextCreate(driver_, &desc, &context_));
  }
  ~LevelZeroDevice() override {
    if (events_) zeEventPoolDestroy(events_);
    zeContextDestroy(context_);
  }

  Handle create_buffer(std::size_t size) override {
    const ze_device_mem_alloc_desc_t desc{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void* created = nullptr;
    CHECKED(zeMemAllocDevice(context_, &desc, size, 0, device_, &created));
    return created;
  }

  void release_buffer(Handle buffer) override { CHECKED(zeMemFree(context_, buffer)); }

  Handle create_queue() override {
    auto created = std::make_unique<ImmediateList>();
    const ze_command_queue_desc_t desc{.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                       .flags = level_zero::ZE_COMMAND_QUEUE_FLAG_IN_ORDER,
                                       .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    CHECKED(zeCommandListCreateImmediate(context_, device_, &desc, &created->list));
    created->pool = create_pool(1);
    created->done = create_event(created->pool, 0);
    return created.release();
  }

  void release_queue(Handle queue) override {
    const std::unique_ptr<ImmediateList> owned(&immediate(queue));
    CHECKED(zeCommandListDestroy(owned->list));
    CHECKED(zeEventDestroy(owned->done));
    CHECKED(zeEventPoolDestroy(owned->pool));
  }

  void write_and_wait(Handle on, Handle buffer, const void* bytes, std::size_t size) override {
    const ImmediateList& queue = immediate(on);
    CHECKED(zeCommandListAppendMemoryCopy(queue.list, buffer, bytes, size, queue.done, 0, nullptr));
    await_and_reset(queue.done);
  }

  void copy_and_wait(Handle on, Handle to, Handle from, std::size_t size) override {
    write_and_wait(on, to, from, size);
  }

  void run_chain(std::span<const Handle> queues, Handle to, Handle from,
                 std::size_t length) override {
    ze_event_pool_handle_t pool = create_pool(length);
    std::vector<ze_event_handle_t> events;
    events.reserve(length);
    for (std::size_t i = 0; i < length; ++i) {
      events.push_back(create_event(pool, i));
      CHECKED(zeCommandListAppendMemoryCopy(immediate(queues[i % queues.size()]).list, to, from,
                                            small_transfer, events[i], i > 0 ? 1 : 0,
                                            i > 0 ? &events[i - 1] : nullptr));
    }
    CHECKED(zeEventHostSynchronize(events.back(), UINT64_MAX));
    for (ze_event_handle_t event : events) CHECKED(zeEventDestroy(event));
    CHECKED(zeEventPoolDestroy(pool));
  }

#define EXTENSION(name) extension<decltype(level_zero::name)>(#name)

  void run_graph(Handle on, Handle to, Handle from, std::size_t nodes) override {
    const ImmediateList& queue = immediate(on);
    CHECKED(EXTENSION(zeCommandListBeginGraphCaptureExp)(queue.list, nullptr));
    for (std::size_t i = 0; i < nodes; ++i) {
      CHECKED(
          zeCommandListAppendMemoryCopy(queue.list, to, from, small_transfer, nullptr, 0, nullptr));
    }
    level_zero::ze_graph_handle_t graph = nullptr;
    level_zero::ze_executable_graph_handle_t executable = nullptr;
    CHECKED(EXTENSION(zeCommandListEndGraphCaptureExp)(queue.list, &graph, nullptr));
    CHECKED(EXTENSION(zeCommandListInstantiateGraphExp)(graph, &executable, nullptr));
    CHECKED(EXTENSION(zeCommandListAppendGraphExp)(queue.list, executable, nullptr, queue.done, 0,
                                                   nullptr));
    await_and_reset(queue.done);
    CHECKED(EXTENSION(zeExecutableGraphDestroyExp)(executable));
    CHECKED(EXTENSION(zeGraphDestroyExp)(graph));
  }

#undef EXTENSION

  void fill_word(Handle on, Handle buffer, std::size_t offset) override {
    CHECKED(zeCommandListAppendMemoryFill(immediate(on).list, static_cast<char*>(buffer) + offset,
                                          "x", 1, word_size, nullptr, 0, nullptr));
  }
  Handle record_event(Handle on) override {
    constexpr std::size_t most_events = 1 << 20;
    if (!events_) events_ = create_pool(most_events);
    ze_event_handle_t event = create_event(events_, used_events_++);
    CHECKED(zeCommandListAppendSignalEvent(immediate(on).list, event));
    return event;
  }
  void follow_event(Handle on, Handle event) override {
    auto* awaited = static_cast<ze_event_handle_t>(event);
    CHECKED(zeCommandListAppendWaitOnEvents(immediate(on).list, 1, &awaited));
  }
  void release_event(Handle event) override {
    CHECKED(zeEventDestroy(static_cast<ze_event_handle_t>(event)));
  }
  void finish(Handle on) override {
    CHECKED(zeCommandListAppendSignalEvent(immediate(on).list, immediate(on).done));
    await_and_reset(immediate(on).done);
  }
  bool defers_releases() const override { return false; }

  void use_host_block(HostMemory kind, Handle /*queue*/, std::size_t size) override {
    if (kind == HostMemory::mapped) throw NotInThisApi();
    const ze_host_mem_alloc_desc_t host{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    const ze_device_mem_alloc_desc_t device{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void* block = nullptr;
    CHECKED(kind == HostMemory::pinned
                ? zeMemAllocHost(context_, &host, size, 0, &block)
                : zeMemAllocShared(context_, &device, &host, size, 0, device_, &block));
    release_buffer(std::memset(block, 1, size));
  }

  void load_and_launch(Handle on, Handle buffer, std::size_t padding) override {
    std::string code = built_file(TOUCH_SPIRV);
    // A hundred instructions that do nothing take as long to read as a small kernel.
    const std::uint32_t no_operation = 1 << 16;
    for (std::size_t i = 0; i < 100 * padding; ++i)
      code.append(reinterpret_cast<const char*>(&no_operation), sizeof no_operation);
    const ze_module_desc_t module_desc{
        .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
        .format = ZE_MODULE_FORMAT_IL_SPIRV,
        .inputSize = code.size(),
        .pInputModule = reinterpret_cast<const std::uint8_t*>(code.data())};
    const ze_kernel_desc_t kernel_desc{.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
                                       .pKernelName = "touch"};
    const ze_group_count_t one{1, 1, 1};
    ze_module_handle_t module = nullptr;
    ze_kernel_handle_t kernel = nullptr;
    CHECKED(zeModuleCreate(context_, device_, &module_desc, &module, nullptr));
    CHECKED(zeKernelCreate(module, &kernel_desc, &kernel));
    CHECKED(zeKernelSetGroupSize(kernel, 1, 1, 1));
    CHECKED(zeKernelSetArgumentValue(kernel, 0, sizeof buffer, static_cast<void*>(&buffer)));
    CHECKED(zeCommandListAppendLaunchKernel(immediate(on).list, kernel, &one, nullptr, 0, nullptr));
    finish(on);
    CHECKED(zeKernelDestroy(kernel));
    CHECKED(zeModuleDestroy(module));
  }

  void round_trip_image(Handle on, std::size_t side, void* pixels) override {
    const ze_image_desc_t desc{
        .stype = ZE_STRUCTURE_TYPE_IMAGE_DESC,
        .type = ZE_IMAGE_TYPE_2D,
        .format = {ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, ZE_IMAGE_FORMAT_TYPE_UINT},
        .width = side,
        .height = static_cast<std::uint32_t>(side),
        .depth = 1};
    ze_image_handle_t image = nullptr;
    CHECKED(zeImageCreate(context_, device_, &desc, &image));
    const ImmediateList& queue = immediate(on);
    CHECKED(zeCommandListAppendImageCopyFromMemory(queue.list, image, pixels, nullptr, queue.done,
                                                   0, nullptr));
    await_and_reset(queue.done);
    CHECKED(zeCommandListAppendImageCopyToMemory(queue.list, pixels, image, nullptr, queue.done, 0,
                                                 nullptr));
    await_and_reset(queue.done);
    CHECKED(zeImageDestroy(image));
  }

  IpcHandle export_buffer(Handle buffer) override {
    ze_ipc_mem_handle_t handle{};
    CHECKED(zeMemGetIpcHandle(context_, buffer, &handle));
    return std::bit_cast<IpcHandle>(handle);
  }
  Handle import_buffer(const IpcHandle& handle) override {
    void* opened = nullptr;
    CHECKED(zeMemOpenIpcHandle(context_, device_, std::bit_cast<ze_ipc_mem_handle_t>(handle), 0,
                               &opened));
    return opened;
  }
  void close_import(Handle buffer) override { CHECKED(zeMemCloseIpcHandle(context_, buffer)); }

 private:
  static ImmediateList& immediate(Handle handle) { return *static_cast<ImmediateList*>(handle); }

  static void await_and_reset(ze_event_handle_t event) {
    CHECKED(zeEventHostSynchronize(event, UINT64_MAX));
    CHECKED(zeEventHostReset(event));
  }

  static ze_event_handle_t create_event(ze_event_pool_handle_t pool, std::size_t index) {
    const ze_event_desc_t desc{.stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
                               .index = static_cast<std::uint32_t>(index),
                               .signal = ZE_EVENT_SCOPE_FLAG_HOST};
    ze_event_handle_t event = nullptr;
    CHECKED(zeEventCreate(pool, &desc, &event));
    return event;
  }

  ze_event_pool_handle_t create_pool(std::size_t count) {
    const ze_event_pool_desc_t desc{.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                                    .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                    .count = static_cast<std::uint32_t>(count)};
    ze_event_pool_handle_t pool = nullptr;
    CHECKED(zeEventPoolCreate(context_, &desc, 1, &device_, &pool));
    return pool;
  }

  template <typename Function>
  Function* extension(const char* name) {
    void* function = nullptr;
    CHECKED(zeDriverGetExtensionFunctionAddress(driver_, name, &function));
    return reinterpret_cast<Function*>(function);
  }

  ze_driver_handle_t driver_ = nullptr;
  ze_device_handle_t device_ = nullptr;
  ze_context_handle_t context_ = nullptr;
  ze_event_pool_handle_t events_ = nullptr;
  std::size_t used_events_ = 0;
};

}  // namespace

std::unique_ptr<Device> open_level_zero() { return std::make_unique<LevelZeroDevice>(); }

}  // namespace gpumock::bench
