// What only CUDA has: its types, the context stack, borrowed handles and a captured library call.
#ifdef RUNTIME_TESTS_CUDA
#include <dlfcn.h>

#include <gpumock/runtime/cuda.hpp>

#include "natives.hpp"
#include "streams/constants.hpp"

namespace runtime_tests::cuda_only {

using testing::Each;
using testing::ElementsAre;

static_assert(maps_to<cuda, rt::device, CUdevice> && maps_to<cuda, rt::context, CUcontext> &&
              maps_to<cuda, rt::queue, CUstream> && maps_to<cuda, rt::event, CUevent> &&
              maps_to<cuda, rt::buffer, CUdeviceptr> && maps_to<cuda, rt::program, CUmodule> &&
              maps_to<cuda, rt::kernel, CUfunction> &&
              maps_to<cuda, rt::executable_graph, CUgraph>);

using namespace rt::detail::streams;
static_assert(invalid_value == CUDA_ERROR_INVALID_VALUE && not_ready == CUDA_ERROR_NOT_READY &&
              non_blocking_stream == CU_STREAM_NON_BLOCKING &&
              event_without_timing == CU_EVENT_DISABLE_TIMING &&
              function_max_threads == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK &&
              relaxed_capture == CU_STREAM_CAPTURE_MODE_RELAXED &&
              not_capturing == CU_STREAM_CAPTURE_STATUS_NONE &&
              actively_capturing == CU_STREAM_CAPTURE_STATUS_ACTIVE &&
              replace_dependencies == CU_STREAM_SET_CAPTURE_DEPENDENCIES &&
              unsynchronised_destructor == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC &&
              cuda_compute_units == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT &&
              cuda_max_threads == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK &&
              cuda_error_log == CU_JIT_ERROR_LOG_BUFFER &&
              cuda_error_log_size == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);

CUcontext current_context() {
  CUcontext current = nullptr;
  NATIVE(cuda, cuCtxGetCurrent, &current);
  return current;
}

class RuntimeCuda : public DeviceTest {
 protected:
  RuntimeCuda() : DeviceTest(cuda) {}

  // It is current afterwards.
  CUcontext create_own_context() const {
    CUcontext own = nullptr;
    NATIVE(cuda, cuCtxCreate, &own, nullptr, 0, rt::get_native<cuda>(device));
    return own;
  }
};

TEST_F(RuntimeCuda, CallsRestoreTheCallersContext) {
  EXPECT_EQ(current_context(), nullptr);
  CUcontext own = create_own_context();
  {
    const rt::buffer temporary(context, sizeof input);
    const rt::command_graph graph(queue);
    const auto check = [&](const rt::interop_handle& handle) {
      EXPECT_EQ(current_context(), handle.get_native_context<cuda>());
    };
    graph.add_launch(kernel("scale"), 4, {temporary, 2}, graph.add_native_command(check));
    queue.copy(input, temporary);
    queue.enqueue_native_command(check);
    queue.replay(graph.finalize());
    EXPECT_THAT(download(temporary), ElementsAre(2, 4, 6, 8));
    EXPECT_ANY_THROW(queue.enqueue_native_command([](const rt::interop_handle&) { throw 1; }));
  }
  EXPECT_EQ(current_context(), own);
  NATIVE(cuda, cuCtxDestroy, own);
  EXPECT_EQ(current_context(), nullptr);
}

TEST_F(RuntimeCuda, TheApplicationsHandlesWorkAndStayItsOwn) {
  CUcontext own = create_own_context();
  CUstream stream = nullptr;
  CUevent filled = nullptr;
  CUdeviceptr memory = 0;
  NATIVE(cuda, cuStreamCreate, &stream, 0);
  NATIVE(cuda, cuEventCreate, &filled, 0);
  NATIVE(cuda, cuMemAlloc, &memory, 20);
  NATIVE(cuda, cuMemsetD32Async, memory, 3, 5, stream);
  NATIVE(cuda, cuEventRecord, filled, stream);
  {
    const rt::context made = rt::make_context<cuda>(own);
    const rt::buffer tail = rt::make_buffer<cuda>(memory + 4, made);
    EXPECT_TRUE(made != context && made.get_devices().front() == device);
    EXPECT_EQ(tail.byte_size(), 16U);
    const rt::event scaled = rt::queue(made, device)
                                 .launch(build_kernels(made).get_kernel("scale"), 4, {tail, 2},
                                         rt::make_event<cuda>(filled, made));
    Values result{};
    rt::make_queue<cuda>(stream, made).copy(tail, result, scaled).wait();
    EXPECT_THAT(result, Each(6));
    rt::make_queue<cuda>(nullptr, made).fill(tail, 0).wait();
    EXPECT_RT_ERROR(invalid, "another context", rt::make_queue<cuda>(stream, context));
    EXPECT_RT_ERROR(invalid, "a buffer argument", queue.launch(kernel("scale"), 4, {tail, 2}));
  }
  NATIVE(cuda, cuMemFree, memory);
  NATIVE(cuda, cuEventDestroy, filled);
  NATIVE(cuda, cuStreamDestroy, stream);
  NATIVE(cuda, cuCtxDestroy, own);
}

TEST_F(RuntimeCuda, BadHandles) {
  EXPECT_RT_ERROR(invalid, "no device 99", rt::make_device<cuda>(99));
  EXPECT_RT_ERROR(invalid, "null", rt::make_context<cuda>(nullptr));
  EXPECT_RT_ERROR(invalid, "null", rt::make_event<cuda>(nullptr, context));
  EXPECT_RT_ERROR(invalid, "null", rt::make_buffer<cuda>(0, context));
  EXPECT_RT_ERROR(invalid, "no build options",
                  rt::program(context, rt::code_format::ptx, "x", "-O3"));
}

TEST_F(RuntimeCuda, ATruncatedCubinNeverReachesTheDriver) {
  const std::string cubin = kernels_code(rt::code_format::cubin);
  for (std::size_t size = 4; size < cubin.size(); size += 97) {
    EXPECT_RT_ERROR(build, "truncated",
                    rt::program(context, rt::code_format::cubin, cubin.substr(0, size)));
  }
}

// The driver destroys the graph of a broken capture, whoever ends it.
TEST_F(RuntimeCuda, ACaptureThatBreaksIsAnErrorAndItsGraphIsNotDestroyedTwice) {
  gpumock::allow_findings("capture-violation");
  allow_rejected_calls();
  const auto finalize_with = [&](const std::function<void(CUstream)>& finish) {
    const rt::command_graph graph(queue);
    graph.add_native_command([&](const rt::interop_handle& handle) {
      native_api(cuda).begin_capture(handle);
      EXPECT_NE(TRY_NATIVE(cuda, cuStreamQuery, handle.get_native_queue<cuda>()), CUDA_SUCCESS);
      finish(handle.get_native_queue<cuda>());
    });
    graph.finalize();
  };
  CUgraph ended = nullptr;
  const auto throws = [&](CUstream stream) { NATIVE(cuda, cuStreamEndCapture, stream, &ended); };
  const auto ignores = [&](CUstream stream) {
    TRY_NATIVE(cuda, cuStreamEndCapture, stream, &ended);
  };
  EXPECT_RT_ERROR(invalid, "left a capture open", finalize_with([](CUstream) {}));
  EXPECT_RT_ERROR(runtime, "cuStreamEndCapture", finalize_with(throws));
  EXPECT_RT_ERROR(invalid, "capture failed", finalize_with(ignores));
}

TEST_F(RuntimeCuda, AGraphHasTheEdgesThatItWasGiven) {
  const rt::command_graph graph(queue);
  const rt::node root = graph.add_fill(buffer, 1);
  const rt::node left = graph.add_launch(kernel("scale"), 1, {buffer, 2}, root);
  graph.add_empty({left, graph.add_fill(rt::buffer(context, 4), 0, root)});
  const rt::executable_graph executable = graph.finalize();
  CUgraph native = rt::get_native<cuda>(executable);
  std::size_t nodes = 0;
  std::size_t edges = 0;
  NATIVE(cuda, cuGraphGetNodes, native, nullptr, &nodes);
  NATIVE(cuda, cuGraphGetEdges, native, nullptr, nullptr, nullptr, &edges);
  EXPECT_EQ(nodes, 4U);
  EXPECT_EQ(edges, 4U);
}

TEST_F(RuntimeCuda, DroppedEventsCostNoDriverCall) {
  GPUMOCK_NEEDS_FAKE();
  for (int round = 0; round < 10; ++round) queue.fill(buffer, round);
  EXPECT_EQ(gpumock::call_count("cuEventCreate"), 1U);
  EXPECT_EQ(gpumock::call_count("cuEventRecord"), 0U);

  // From here on, native work could get between a command and its event.
  const rt::event held = queue.fill(buffer, 0);
  rt::get_native<cuda>(queue);
  queue.fill(buffer, 1);
  EXPECT_EQ(gpumock::call_count("cuEventRecord"), 2U);
}

TEST_F(RuntimeCuda, ADriverThatDoesNotStartHidesNoOther) {
  GPUMOCK_NEEDS_FAKE();
  gpumock::fail("cuInit=CUDA_ERROR_NO_DEVICE");
  EXPECT_THAT(rt::platform::get_platforms(cuda), testing::IsEmpty());
  EXPECT_EQ(rt::platform::get_platforms().front().get_backend(), opencl);
  EXPECT_RT_ERROR(platform, "no cuda device: cuInit failed with CUDA_ERROR_NO_DEVICE (100)",
                  rt::device::first(cuda));
}

// Opened at run time, so that the tests need no cuBLAS to build or to start.
class Cublas {
 public:
  Cublas() {
    library_ = dlopen("libcublas.so.13", RTLD_NOW);
    if (!library_) library_ = dlopen("libcublas.so.12", RTLD_NOW);
    if (!library_) skip(dlerror());
  }

  template <typename... Parameters>
  void call(const char* name, Parameters... arguments) const {
    check_native(name,
                 reinterpret_cast<int (*)(Parameters...)>(dlsym(library_, name))(arguments...));
  }

 private:
  void* library_ = nullptr;
};

TEST_F(RuntimeCuda, ACublasCallIsCapturedAndReplayed) {
  const Cublas cublas;
  void* blas = nullptr;
  queue.enqueue_native_command(
      [&](const rt::interop_handle&) { cublas.call("cublasCreate_v2", &blas); });

  // Column by column: [1 2; 3 4] times [5 6; 7 8].
  const std::array<float, 4> left{1, 3, 2, 4};
  const std::array<float, 4> right{5, 7, 6, 8};
  const rt::buffer a(context, sizeof left);
  const rt::buffer b(context, sizeof right);
  const rt::buffer workspace(context, 32 << 20);
  const auto add_product = [&](const rt::interop_handle& handle) {
    const auto address = [&](const rt::buffer& of) { return handle.get_native_mem<cuda>(of); };
    const float one = 1;
    CUstream stream = handle.get_native_queue<cuda>();
    cublas.call("cublasSetStream_v2", blas, stream);
    // Without one, cuBLAS would add allocation nodes, which a child graph cannot have.
    cublas.call("cublasSetWorkspace_v2", blas, address(workspace), workspace.byte_size());
    native_api(cuda).begin_capture(handle);
    cublas.call("cublasSgemm_v2", blas, 0, 0, 2, 2, 2, &one, address(a), 2, address(b), 2, &one,
                address(buffer), 2);
    CUgraph filled = nullptr;
    NATIVE(cuda, cuStreamEndCapture, stream, &filled);
  };

  std::array<float, 4> sum{};
  const rt::command_graph graph(queue);
  const rt::node product =
      graph.add_native_command(add_product, {graph.add_copy(left, a), graph.add_copy(right, b)});
  graph.add_copy(buffer, sum, product);
  const rt::executable_graph executable = graph.finalize();
  queue.fill(buffer, 0.0F);
  for (int round = 0; round < 3; ++round) queue.replay(executable);
  queue.wait();
  EXPECT_THAT(sum, ElementsAre(3 * 19, 3 * 43, 3 * 22, 3 * 50));
  queue.enqueue_native_command(
      [&](const rt::interop_handle&) { cublas.call("cublasDestroy_v2", blas); });
}

}  // namespace runtime_tests::cuda_only
#endif
