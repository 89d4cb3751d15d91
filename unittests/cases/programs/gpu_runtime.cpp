// CUDA's and HIP's runtimes differ in little but their prefix.
#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#define API(name) hip##name
#define HOST_ALLOC hipHostMalloc
#define HOST_FREE hipHostFree
#else
#include <cuda_runtime_api.h>
#define API(name) cuda##name
#define HOST_ALLOC cudaHostAlloc
#define HOST_FREE cudaFreeHost
#endif

#include <set>

#include "gpu.hpp"

#define CALL(name, ...) static_cast<void>(API(name)(__VA_ARGS__))

namespace gpu {
namespace {

API(Stream_t) streams[2];
API(Graph_t) graph;
std::set<void*> pinned;

}  // namespace

void open() {
  for (auto& stream : streams) CALL(StreamCreateWithFlags, &stream, API(StreamNonBlocking));
}

void close() {
  for (auto* stream : streams) CALL(StreamDestroy, stream);
}

void* allocate_on_device(std::size_t size) {
  void* memory = nullptr;
  CALL(Malloc, &memory, size);
  return memory;
}

void* allocate_pinned(std::size_t size) {
  void* memory = nullptr;
  static_cast<void>(HOST_ALLOC(&memory, size, 0));
  pinned.insert(memory);
  return memory;
}

void free_memory(void* memory) {
  static_cast<void>(pinned.erase(memory) != 0 ? HOST_FREE(memory) : API(Free)(memory));
}

void copy(Queue queue, void* to, const void* from, std::size_t size) {
  CALL(MemcpyAsync, to, from, size, API(MemcpyDefault), streams[queue]);
}

void fill(Queue queue, void* to, char value, std::size_t size) {
  CALL(MemsetAsync, to, value, size, streams[queue]);
}

void wait(Queue queue) { CALL(StreamSynchronize, streams[queue]); }

bool is_idle(Queue queue) { return API(StreamQuery)(streams[queue]) == API(Success); }

void time_a_fill(void* to, bool (*is_done)(bool)) {
  API(Event_t) end = nullptr;
  CALL(EventCreate, &end);
  fill(first, to, 1, 64);
  CALL(EventRecord, end, streams[first]);
  float milliseconds = 0;
  while (!is_done(API(EventElapsedTime)(&milliseconds, end, end) == API(Success))) continue;
  CALL(EventDestroy, end);
}

void call_back(Queue queue, void (*function)()) {
  const auto call = [](void* data) { reinterpret_cast<void (*)()>(data)(); };
  CALL(LaunchHostFunc, streams[queue], call, reinterpret_cast<void*>(function));
}

void record_copy(void* to, const void* from, std::size_t size) {
  CALL(StreamBeginCapture, streams[first], API(StreamCaptureModeGlobal));
  copy(first, to, from, size);
  CALL(StreamEndCapture, streams[first], &graph);
}

void replay() {
  API(GraphExec_t) executable = nullptr;
  CALL(GraphInstantiateWithFlags, &executable, graph, 0);
  CALL(GraphLaunch, executable, streams[first]);
  wait(first);
  CALL(GraphExecDestroy, executable);
  CALL(GraphDestroy, graph);
}

}  // namespace gpu
