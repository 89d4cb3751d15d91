#include "unittests/mock_cuda/findings/support.hpp"

#include <thread>

namespace gpumock::cuda_tests {

const char* const kernels_ptx = R"(.version 8.0
.target sm_90
.address_size 64
.visible .global .align 4 .u32 counter = 7;
.visible .entry scale(.param .u64 values, .param .f32 factor) { ret; }
.visible .entry apply(.param .align 8 .b8 view[16]) { ret; }
.visible .entry _Z5twiceIiEvPT_(.param .u64 values) { ret; }
)";

void ok(CUresult result, const char* file, int line) {
  const char* name = "an unknown code";
  if (result == CUDA_SUCCESS) return;
  cuGetErrorName(result, &name);
  ADD_FAILURE_AT(file, line) << "the call failed with " << name;
}

CUstream new_stream(unsigned flags) {
  CUstream stream = nullptr;
  ok(cuStreamCreate(&stream, flags));
  return stream;
}

CUevent new_event() {
  CUevent event = nullptr;
  ok(cuEventCreate(&event, 0));
  return event;
}

CUdeviceptr new_memory(size_t size) {
  CUdeviceptr address = 0;
  ok(cuMemAlloc(&address, size));
  return address;
}

CUgraphExec instantiate(CUgraph graph) {
  CUgraphExec exec = nullptr;
  ok(cuGraphInstantiate(&exec, graph, 0));
  ok(cuGraphDestroy(graph));
  return exec;
}

CUresult fill(CUdeviceptr address, CUstream stream, unsigned value) {
  return cuMemsetD32Async(address, value, 1, stream);
}

unsigned word_at(CUdeviceptr address) {
  unsigned word = 0;
  ok(cuCtxSynchronize());
  ok(cuMemcpyDtoH(&word, address, sizeof word));
  return word;
}

void follow(CUstream waiter, CUstream source) {
  CUevent event = new_event();
  ok(cuEventRecord(event, source));
  ok(cuStreamWaitEvent(waiter, event, 0));
  ok(cuEventDestroy(event));
}

CUgraph capture(CUstream stream, const std::function<void()>& body) {
  CUgraph graph = nullptr;
  ok(cuStreamBeginCapture(stream, global));
  body();
  ok(cuStreamEndCapture(stream, &graph));
  return graph;
}

void launch_once(CUgraph graph, CUstream stream) {
  CUgraphExec exec = instantiate(graph);
  ok(cuGraphLaunch(exec, stream));
  ok(cuGraphExecDestroy(exec));
}

void on_thread(const std::function<void()>& body) { std::thread(body).join(); }

World::World(CUdevice device) {
  // A fixture is still constructed when its test is to be skipped.
  if (!on_fake()) return;
  set_option("device-code", "skip");
  const size_t older = live_objects().size();
  ok(cuInit(0));
  ok(cuCtxCreate(&context, nullptr, 0, device));
  s = new_stream();
  t = new_stream();
  non_blocking = new_stream(CU_STREAM_NON_BLOCKING);
  event = new_event();
  memory = new_memory();
  other_memory = new_memory();
  ok(cuMemAllocHost(reinterpret_cast<void**>(&pinned), buffer_bytes));
  ok(cuModuleLoadData(&module, kernels_ptx));
  // So that a test which looks for leaks sees only its own.
  const std::vector<Object> objects = live_objects();
  for (size_t i = older; i < objects.size(); ++i) allow_leak(objects[i].handle);
}

World::~World() {
  if (context) ok(cuCtxDestroy(context));
}

CUfunction World::function(const char* name) const {
  CUfunction found = nullptr;
  ok(cuModuleGetFunction(&found, module, name));
  return found;
}

CUresult World::scale(CUdeviceptr values, CUstream stream) const {
  float factor = 2;
  void* arguments[] = {&values, &factor};
  return cuLaunchKernel(function("scale"), 2, 1, 1, 32, 1, 1, 0, stream, arguments, nullptr);
}

CudaTest::CudaTest() {
  if (on_fake()) set_option("idle-ms", "86400000");
}

}  // namespace gpumock::cuda_tests
