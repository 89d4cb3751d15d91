#include <cuda.h>

#include <bit>
#include <cstring>

#include "benchmarks/device.hpp"

namespace gpumock::bench {
namespace {

class CudaDevice : public Device {
 public:
  CudaDevice() {
    CHECKED(cuInit(0));
    CHECKED(cuDevicePrimaryCtxRetain(&context_, 0));
    CHECKED(cuCtxSetCurrent(context_));
  }
  ~CudaDevice() override { cuDevicePrimaryCtxRelease(0); }

  void enter_thread() override { CHECKED(cuCtxSetCurrent(context_)); }

  Handle create_buffer(std::size_t size) override {
    CUdeviceptr created = 0;
    CHECKED(cuMemAlloc(&created, size));
    return reinterpret_cast<Handle>(created);
  }

  void release_buffer(Handle buffer) override { CHECKED(cuMemFree(address(buffer))); }

  Handle create_queue() override {
    CUstream created = nullptr;
    CHECKED(cuStreamCreate(&created, CU_STREAM_NON_BLOCKING));
    return created;
  }

  void release_queue(Handle queue) override { CHECKED(cuStreamDestroy(stream(queue))); }

  void write_and_wait(Handle on, Handle buffer, const void* bytes, std::size_t size) override {
    CHECKED(cuMemcpyHtoDAsync(address(buffer), bytes, size, stream(on)));
    CHECKED(cuStreamSynchronize(stream(on)));
  }

  void copy_and_wait(Handle on, Handle to, Handle from, std::size_t size) override {
    CHECKED(cuMemcpyDtoDAsync(address(to), address(from), size, stream(on)));
    CHECKED(cuStreamSynchronize(stream(on)));
  }

  void run_chain(std::span<const Handle> queues, Handle to, Handle from,
                 std::size_t length) override {
    CUevent last = nullptr;
    CHECKED(cuEventCreate(&last, CU_EVENT_DISABLE_TIMING));
    for (std::size_t i = 0; i < length; ++i) {
      CUstream next = stream(queues[i % queues.size()]);
      CHECKED(cuStreamWaitEvent(next, last, 0));
      CHECKED(cuMemcpyDtoDAsync(address(to), address(from), small_transfer, next));
      CHECKED(cuEventRecord(last, next));
    }
    CHECKED(cuEventSynchronize(last));
    CHECKED(cuEventDestroy(last));
  }

  void run_graph(Handle on, Handle to, Handle from, std::size_t nodes) override {
    CHECKED(cuStreamBeginCapture(stream(on), CU_STREAM_CAPTURE_MODE_GLOBAL));
    for (std::size_t i = 0; i < nodes; ++i) {
      CHECKED(cuMemcpyDtoDAsync(address(to), address(from), small_transfer, stream(on)));
    }
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    CHECKED(cuStreamEndCapture(stream(on), &graph));
    CHECKED(cuGraphInstantiate(&executable, graph, 0));
    CHECKED(cuGraphLaunch(executable, stream(on)));
    CHECKED(cuStreamSynchronize(stream(on)));
    CHECKED(cuGraphExecDestroy(executable));
    CHECKED(cuGraphDestroy(graph));
  }

  void fill_word(Handle on, Handle buffer, std::size_t offset) override {
    CHECKED(cuMemsetD32Async(address(buffer) + offset, 1, 1, stream(on)));
  }
  Handle record_event(Handle on) override {
    CUevent event = nullptr;
    CHECKED(cuEventCreate(&event, 0));
    CHECKED(cuEventRecord(event, stream(on)));
    return event;
  }
  void follow_event(Handle on, Handle event) override {
    CHECKED(cuStreamWaitEvent(stream(on), static_cast<CUevent>(event), 0));
  }
  void release_event(Handle event) override {
    CHECKED(cuEventDestroy(static_cast<CUevent>(event)));
  }
  void finish(Handle on) override { CHECKED(cuStreamSynchronize(stream(on))); }

  void use_host_block(HostMemory kind, Handle /*queue*/, std::size_t size) override {
    void* block = nullptr;
    const bool is_managed = kind == HostMemory::managed;
    CHECKED(
        is_managed
            ? cuMemAllocManaged(reinterpret_cast<CUdeviceptr*>(&block), size, CU_MEM_ATTACH_GLOBAL)
            : cuMemHostAlloc(&block, size,
                             kind == HostMemory::mapped ? CU_MEMHOSTALLOC_DEVICEMAP : 0));
    std::memset(block, 1, size);
    CHECKED(is_managed ? cuMemFree(address(block)) : cuMemFreeHost(block));
  }

  void load_and_launch(Handle on, Handle buffer, std::size_t padding) override {
    std::string ptx = ".version 7.0\n.target sm_75\n.address_size 64\n";
    for (std::size_t i = 0; i <= padding; ++i) {
      ptx += ".visible .entry touch" + (i == 0 ? "" : std::to_string(i)) +
             "(.param .u64 p) { ret; }\n";
    }
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    void* arguments[] = {static_cast<void*>(&buffer)};
    CHECKED(cuModuleLoadData(&module, ptx.c_str()));
    CHECKED(cuModuleGetFunction(&kernel, module, "touch"));
    CHECKED(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream(on), arguments, nullptr));
    finish(on);
    CHECKED(cuModuleUnload(module));
  }

  void round_trip_image(Handle /*queue*/, std::size_t side, void* pixels) override {
    const CUDA_ARRAY_DESCRIPTOR desc{side, side, CU_AD_FORMAT_UNSIGNED_INT8, pixel_size};
    CUarray array = nullptr;
    CHECKED(cuArrayCreate(&array, &desc));
    const CUDA_MEMCPY2D up{.srcMemoryType = CU_MEMORYTYPE_HOST,
                           .srcHost = pixels,
                           .srcPitch = side * pixel_size,
                           .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                           .dstArray = array,
                           .WidthInBytes = side * pixel_size,
                           .Height = side};
    const CUDA_MEMCPY2D down{.srcMemoryType = CU_MEMORYTYPE_ARRAY,
                             .srcArray = array,
                             .dstMemoryType = CU_MEMORYTYPE_HOST,
                             .dstHost = pixels,
                             .dstPitch = side * pixel_size,
                             .WidthInBytes = side * pixel_size,
                             .Height = side};
    CHECKED(cuMemcpy2D(&up));
    CHECKED(cuMemcpy2D(&down));
    CHECKED(cuArrayDestroy(array));
  }

  IpcHandle export_buffer(Handle buffer) override {
    CUipcMemHandle handle{};
    CHECKED(cuIpcGetMemHandle(&handle, address(buffer)));
    return std::bit_cast<IpcHandle>(handle);
  }
  Handle import_buffer(const IpcHandle& handle) override {
    CUdeviceptr opened = 0;
    CHECKED(cuIpcOpenMemHandle(&opened, std::bit_cast<CUipcMemHandle>(handle),
                               CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS));
    return reinterpret_cast<Handle>(opened);
  }
  void close_import(Handle buffer) override { CHECKED(cuIpcCloseMemHandle(address(buffer))); }

 private:
  static CUdeviceptr address(Handle handle) { return reinterpret_cast<CUdeviceptr>(handle); }
  static CUstream stream(Handle handle) { return static_cast<CUstream>(handle); }

  CUcontext context_ = nullptr;
};

}  // namespace

std::unique_ptr<Device> open_cuda() { return std::make_unique<CudaDevice>(); }

}  // namespace gpumock::bench
