#include <cuda.h>

#include <set>

#include "gpu.hpp"

namespace gpu {
namespace {

CUstream streams[2];
CUgraph graph;
std::set<void*> pinned;

CUdeviceptr address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace

void open() {
  CUcontext context = nullptr;
  cuInit(0);
  cuDevicePrimaryCtxRetain(&context, 0);
  cuCtxSetCurrent(context);
  for (CUstream& stream : streams) cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
}

void close() {
  for (CUstream stream : streams) cuStreamDestroy(stream);
  cuDevicePrimaryCtxRelease(0);
}

void* allocate_on_device(std::size_t size) {
  CUdeviceptr memory = 0;
  cuMemAlloc(&memory, size);
  return reinterpret_cast<void*>(memory);
}

void* allocate_pinned(std::size_t size) {
  void* memory = nullptr;
  cuMemAllocHost(&memory, size);
  pinned.insert(memory);
  return memory;
}

void free_memory(void* memory) {
  pinned.erase(memory) != 0 ? cuMemFreeHost(memory) : cuMemFree(address(memory));
}

void copy(Queue queue, void* to, const void* from, std::size_t size) {
  cuMemcpyAsync(address(to), address(from), size, streams[queue]);
}

void fill(Queue queue, void* to, char value, std::size_t size) {
  cuMemsetD8Async(address(to), value, size, streams[queue]);
}

void wait(Queue queue) { cuStreamSynchronize(streams[queue]); }

bool is_idle(Queue queue) { return cuStreamQuery(streams[queue]) == CUDA_SUCCESS; }

void time_a_fill(void* to, bool (*is_done)(bool)) {
  CUevent end = nullptr;
  cuEventCreate(&end, 0);
  fill(first, to, 1, 64);
  cuEventRecord(end, streams[first]);
  float milliseconds = 0;
  while (!is_done(cuEventElapsedTime(&milliseconds, end, end) == CUDA_SUCCESS)) continue;
  cuEventDestroy(end);
}

void call_back(Queue queue, void (*function)()) {
  const auto call = [](void* data) { reinterpret_cast<void (*)()>(data)(); };
  cuLaunchHostFunc(streams[queue], call, reinterpret_cast<void*>(function));
}

void record_copy(void* to, const void* from, std::size_t size) {
  cuStreamBeginCapture(streams[first], CU_STREAM_CAPTURE_MODE_GLOBAL);
  copy(first, to, from, size);
  cuStreamEndCapture(streams[first], &graph);
}

void replay() {
  CUgraphExec executable = nullptr;
  cuGraphInstantiateWithFlags(&executable, graph, 0);
  cuGraphLaunch(executable, streams[first]);
  wait(first);
  cuGraphExecDestroy(executable);
  cuGraphDestroy(graph);
}

}  // namespace gpu
