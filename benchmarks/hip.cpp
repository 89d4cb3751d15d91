#include <hip/hip_runtime_api.h>

#include <bit>
#include <cstring>

#include "benchmarks/device.hpp"

namespace gpumock::bench {
namespace {

class HipDevice : public Device {
 public:
  Handle create_buffer(std::size_t size) override {
    void* created = nullptr;
    CHECKED(hipMalloc(&created, size));
    return created;
  }
  void release_buffer(Handle buffer) override { CHECKED(hipFree(buffer)); }
  Handle create_queue() override {
    hipStream_t created = nullptr;
    CHECKED(hipStreamCreateWithFlags(&created, hipStreamNonBlocking));
    return created;
  }
  void release_queue(Handle queue) override { CHECKED(hipStreamDestroy(stream(queue))); }

  void write_and_wait(Handle on, Handle buffer, const void* bytes, std::size_t size) override {
    CHECKED(hipMemcpyAsync(buffer, bytes, size, hipMemcpyDefault, stream(on)));
    finish(on);
  }
  void copy_and_wait(Handle on, Handle to, Handle from, std::size_t size) override {
    write_and_wait(on, to, from, size);
  }

  void run_chain(std::span<const Handle> queues, Handle to, Handle from,
                 std::size_t length) override {
    auto* last = static_cast<hipEvent_t>(record_event(queues[0]));
    for (std::size_t i = 0; i < length; ++i) {
      Handle next = queues[i % queues.size()];
      follow_event(next, last);
      CHECKED(hipMemcpyAsync(to, from, small_transfer, hipMemcpyDefault, stream(next)));
      CHECKED(hipEventRecord(last, stream(next)));
    }
    CHECKED(hipEventSynchronize(last));
    release_event(last);
  }

  void run_graph(Handle on, Handle to, Handle from, std::size_t nodes) override {
    CHECKED(hipStreamBeginCapture(stream(on), hipStreamCaptureModeGlobal));
    for (std::size_t i = 0; i < nodes; ++i)
      CHECKED(hipMemcpyAsync(to, from, small_transfer, hipMemcpyDefault, stream(on)));
    hipGraph_t graph = nullptr;
    hipGraphExec_t executable = nullptr;
    CHECKED(hipStreamEndCapture(stream(on), &graph));
    CHECKED(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    CHECKED(hipGraphLaunch(executable, stream(on)));
    finish(on);
    CHECKED(hipGraphExecDestroy(executable));
    CHECKED(hipGraphDestroy(graph));
  }

  void fill_word(Handle on, Handle buffer, std::size_t offset) override {
    CHECKED(hipMemsetAsync(static_cast<char*>(buffer) + offset, 1, word_size, stream(on)));
  }
  Handle record_event(Handle on) override {
    hipEvent_t event = nullptr;
    CHECKED(hipEventCreate(&event));
    CHECKED(hipEventRecord(event, stream(on)));
    return event;
  }
  void follow_event(Handle on, Handle event) override {
    CHECKED(hipStreamWaitEvent(stream(on), static_cast<hipEvent_t>(event), 0));
  }
  void release_event(Handle event) override {
    CHECKED(hipEventDestroy(static_cast<hipEvent_t>(event)));
  }
  void finish(Handle on) override { CHECKED(hipStreamSynchronize(stream(on))); }

  void use_host_block(HostMemory kind, Handle /*queue*/, std::size_t size) override {
    void* block = nullptr;
    const bool is_managed = kind == HostMemory::managed;
    CHECKED(is_managed ? hipMallocManaged(&block, size, hipMemAttachGlobal)
                       : hipHostMalloc(&block, size,
                                       kind == HostMemory::mapped ? hipHostMallocMapped : 0));
    std::memset(block, 1, size);
    CHECKED(is_managed ? hipFree(block) : hipHostFree(block));
  }

  void load_and_launch(Handle on, Handle buffer, std::size_t padding) override {
    if (padding > 0) throw NotInThisApi();
    hipModule_t module = nullptr;
    hipFunction_t kernel = nullptr;
    void* arguments[] = {static_cast<void*>(&buffer)};
    CHECKED(hipModuleLoadData(&module, built_file(TOUCH_HIP_CODE).data()));
    CHECKED(hipModuleGetFunction(&kernel, module, "touch"));
    CHECKED(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream(on), arguments, nullptr));
    finish(on);
    CHECKED(hipModuleUnload(module));
  }

  void round_trip_image(Handle /*queue*/, std::size_t side, void* pixels) override {
    const hipChannelFormatDesc format{8, 8, 8, 8, hipChannelFormatKindUnsigned};
    const std::size_t row = side * pixel_size;
    hipArray_t array = nullptr;
    CHECKED(hipMallocArray(&array, &format, side, side, 0));
    CHECKED(hipMemcpy2DToArray(array, 0, 0, pixels, row, row, side, hipMemcpyHostToDevice));
    CHECKED(hipMemcpy2DFromArray(pixels, row, array, 0, 0, row, side, hipMemcpyDeviceToHost));
    CHECKED(hipFreeArray(array));
  }

  IpcHandle export_buffer(Handle buffer) override {
    hipIpcMemHandle_t handle{};
    CHECKED(hipIpcGetMemHandle(&handle, buffer));
    return std::bit_cast<IpcHandle>(handle);
  }
  Handle import_buffer(const IpcHandle& handle) override {
    void* opened = nullptr;
    CHECKED(hipIpcOpenMemHandle(&opened, std::bit_cast<hipIpcMemHandle_t>(handle),
                                hipIpcMemLazyEnablePeerAccess));
    return opened;
  }
  void close_import(Handle buffer) override { CHECKED(hipIpcCloseMemHandle(buffer)); }

 private:
  static hipStream_t stream(Handle handle) { return static_cast<hipStream_t>(handle); }
};

}  // namespace

std::unique_ptr<Device> open_hip() { return std::make_unique<HipDevice>(); }

}  // namespace gpumock::bench
