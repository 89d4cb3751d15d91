// Which calls make a context current, and what they answer in unusual states.
#include <cstdlib>

#include "runtime_cases/fixture.hpp"

extern "C" cudaError_t cudaProfilerStop();

namespace conformance::runtime_states {

struct Row {
  const char* text;
  cudaError_t (*call)();
};

template <class... Arguments>
cudaError_t with_zeroes(cudaError_t (*function)(Arguments...)) {
  return function(Arguments{}...);
}

// clang-format off
#define ZEROES(function) {#function, [] { return with_zeroes(function); }}
#define ROW(...) {#__VA_ARGS__, [] { return __VA_ARGS__; }}
// clang-format on

// Left out: six calls that crash, and eight that report another of their bad arguments than the
// driver does. `runtime_one_bad_argument` has those.
static const Row zero_calls[] = {ZEROES(cudaDeviceSynchronize),
                                 ZEROES(cudaDeviceSetLimit),
                                 ZEROES(cudaDeviceGetLimit),
                                 ZEROES(cudaDeviceGetCacheConfig),
                                 ZEROES(cudaDeviceGetStreamPriorityRange),
                                 ZEROES(cudaDeviceSetCacheConfig),
                                 ZEROES(cudaDeviceGetByPCIBusId),
                                 ZEROES(cudaDeviceGetPCIBusId),
                                 ZEROES(cudaDeviceGetSharedMemConfig),
                                 ZEROES(cudaDeviceSetSharedMemConfig),
                                 ZEROES(cudaGetDeviceCount),
                                 ZEROES(cudaGetDeviceProperties),
                                 ZEROES(cudaDeviceGetAttribute),
                                 ZEROES(cudaDeviceGetDefaultMemPool),
                                 ZEROES(cudaDeviceSetMemPool),
                                 ZEROES(cudaDeviceGetMemPool),
                                 ZEROES(cudaDeviceGetP2PAttribute),
                                 ZEROES(cudaInitDevice),
                                 ZEROES(cudaSetDevice),
                                 ZEROES(cudaGetDevice),
                                 ZEROES(cudaSetValidDevices),
                                 ZEROES(cudaSetDeviceFlags),
                                 ZEROES(cudaGetDeviceFlags),
                                 ZEROES(cudaStreamCreate),
                                 ZEROES(cudaStreamCreateWithFlags),
                                 ZEROES(cudaStreamCreateWithPriority),
                                 ZEROES(cudaStreamGetPriority),
                                 ZEROES(cudaStreamGetFlags),
                                 ZEROES(cudaStreamGetId),
                                 ZEROES(cudaCtxResetPersistingL2Cache),
                                 ZEROES(cudaStreamCopyAttributes),
                                 ZEROES(cudaStreamGetAttribute),
                                 ZEROES(cudaStreamSetAttribute),
                                 ZEROES(cudaStreamDestroy),
                                 ZEROES(cudaStreamWaitEvent),
                                 ZEROES(cudaStreamAddCallback),
                                 ZEROES(cudaStreamSynchronize),
                                 ZEROES(cudaStreamQuery),
                                 ZEROES(cudaStreamAttachMemAsync),
                                 ZEROES(cudaStreamBeginCapture),
                                 ZEROES(cudaStreamEndCapture),
                                 ZEROES(cudaStreamIsCapturing),
                                 ZEROES(cudaStreamGetCaptureInfo),
                                 ZEROES(cudaStreamUpdateCaptureDependencies),
                                 ZEROES(cudaEventCreate),
                                 ZEROES(cudaEventCreateWithFlags),
                                 ZEROES(cudaEventRecord),
                                 ZEROES(cudaEventRecordWithFlags),
                                 ZEROES(cudaEventQuery),
                                 ZEROES(cudaEventSynchronize),
                                 ZEROES(cudaEventDestroy),
                                 ZEROES(cudaLaunchKernel),
                                 ZEROES(cudaLaunchCooperativeKernel),
                                 ZEROES(cudaFuncSetCacheConfig),
                                 ZEROES(cudaFuncGetAttributes),
                                 ZEROES(cudaFuncSetAttribute),
                                 ZEROES(cudaFuncGetName),
                                 ZEROES(cudaFuncGetParamInfo),
                                 ZEROES(cudaLaunchHostFunc),
                                 ZEROES(cudaFuncSetSharedMemConfig),
                                 ZEROES(cudaOccupancyMaxActiveBlocksPerMultiprocessor),
                                 ZEROES(cudaOccupancyAvailableDynamicSMemPerBlock),
                                 ZEROES(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags),
                                 ZEROES(cudaMallocManaged),
                                 ZEROES(cudaMalloc),
                                 ZEROES(cudaMallocHost),
                                 ZEROES(cudaMallocPitch),
                                 ZEROES(cudaFree),
                                 ZEROES(cudaFreeHost),
                                 ZEROES(cudaHostAlloc),
                                 ZEROES(cudaHostRegister),
                                 ZEROES(cudaHostUnregister),
                                 ZEROES(cudaHostGetDevicePointer),
                                 ZEROES(cudaHostGetFlags),
                                 ZEROES(cudaMalloc3D),
                                 ZEROES(cudaMemcpy3D),
                                 ZEROES(cudaMemcpy3DPeer),
                                 ZEROES(cudaMemcpy3DAsync),
                                 ZEROES(cudaMemcpy3DPeerAsync),
                                 ZEROES(cudaMemGetInfo),
                                 ZEROES(cudaMemcpy),
                                 ZEROES(cudaMemcpyPeer),
                                 ZEROES(cudaMemcpy2D),
                                 ZEROES(cudaMemcpyToSymbol),
                                 ZEROES(cudaMemcpyFromSymbol),
                                 ZEROES(cudaMemcpyAsync),
                                 ZEROES(cudaMemcpyPeerAsync),
                                 ZEROES(cudaMemcpyBatchAsync),
                                 ZEROES(cudaMemcpy3DBatchAsync),
                                 ZEROES(cudaMemcpy2DAsync),
                                 ZEROES(cudaMemcpyToSymbolAsync),
                                 ZEROES(cudaMemcpyFromSymbolAsync),
                                 ZEROES(cudaMemset),
                                 ZEROES(cudaMemset2D),
                                 ZEROES(cudaMemset3D),
                                 ZEROES(cudaMemsetAsync),
                                 ZEROES(cudaMemset2DAsync),
                                 ZEROES(cudaMemset3DAsync),
                                 ZEROES(cudaGetSymbolAddress),
                                 ZEROES(cudaGetSymbolSize),
                                 ZEROES(cudaMemPrefetchAsync),
                                 ZEROES(cudaMemAdvise),
                                 ZEROES(cudaMemRangeGetAttribute),
                                 ZEROES(cudaMallocAsync),
                                 ZEROES(cudaFreeAsync),
                                 ZEROES(cudaMemPoolTrimTo),
                                 ZEROES(cudaMemPoolSetAttribute),
                                 ZEROES(cudaMemPoolGetAttribute),
                                 ZEROES(cudaMemPoolSetAccess),
                                 ZEROES(cudaMemPoolGetAccess),
                                 ZEROES(cudaMemPoolCreate),
                                 ZEROES(cudaMemPoolDestroy),
                                 ZEROES(cudaMemGetDefaultMemPool),
                                 ZEROES(cudaMemGetMemPool),
                                 ZEROES(cudaMemSetMemPool),
                                 ZEROES(cudaMallocFromPoolAsync),
                                 ZEROES(cudaPointerGetAttributes),
                                 ZEROES(cudaDeviceCanAccessPeer),
                                 ZEROES(cudaDeviceEnablePeerAccess),
                                 ZEROES(cudaDeviceDisablePeerAccess),
                                 ZEROES(cudaDriverGetVersion),
                                 ZEROES(cudaRuntimeGetVersion),
                                 ZEROES(cudaGraphCreate),
                                 ZEROES(cudaGraphAddKernelNode),
                                 ZEROES(cudaGraphKernelNodeGetParams),
                                 ZEROES(cudaGraphKernelNodeSetParams),
                                 ZEROES(cudaGraphKernelNodeCopyAttributes),
                                 ZEROES(cudaGraphKernelNodeGetAttribute),
                                 ZEROES(cudaGraphKernelNodeSetAttribute),
                                 ZEROES(cudaGraphAddMemcpyNode),
                                 ZEROES(cudaGraphAddMemcpyNodeToSymbol),
                                 ZEROES(cudaGraphAddMemcpyNodeFromSymbol),
                                 ZEROES(cudaGraphAddMemcpyNode1D),
                                 ZEROES(cudaGraphMemcpyNodeGetParams),
                                 ZEROES(cudaGraphMemcpyNodeSetParams),
                                 ZEROES(cudaGraphMemcpyNodeSetParamsToSymbol),
                                 ZEROES(cudaGraphMemcpyNodeSetParamsFromSymbol),
                                 ZEROES(cudaGraphMemcpyNodeSetParams1D),
                                 ZEROES(cudaGraphAddMemsetNode),
                                 ZEROES(cudaGraphMemsetNodeGetParams),
                                 ZEROES(cudaGraphMemsetNodeSetParams),
                                 ZEROES(cudaGraphAddHostNode),
                                 ZEROES(cudaGraphHostNodeGetParams),
                                 ZEROES(cudaGraphHostNodeSetParams),
                                 ZEROES(cudaGraphAddChildGraphNode),
                                 ZEROES(cudaGraphChildGraphNodeGetGraph),
                                 ZEROES(cudaGraphAddEmptyNode),
                                 ZEROES(cudaGraphAddEventRecordNode),
                                 ZEROES(cudaGraphEventRecordNodeGetEvent),
                                 ZEROES(cudaGraphEventRecordNodeSetEvent),
                                 ZEROES(cudaGraphAddEventWaitNode),
                                 ZEROES(cudaGraphEventWaitNodeGetEvent),
                                 ZEROES(cudaGraphEventWaitNodeSetEvent),
                                 ZEROES(cudaGraphAddMemAllocNode),
                                 ZEROES(cudaGraphMemAllocNodeGetParams),
                                 ZEROES(cudaGraphAddMemFreeNode),
                                 ZEROES(cudaGraphMemFreeNodeGetParams),
                                 ZEROES(cudaDeviceGraphMemTrim),
                                 ZEROES(cudaDeviceGetGraphMemAttribute),
                                 ZEROES(cudaDeviceSetGraphMemAttribute),
                                 ZEROES(cudaGraphClone),
                                 ZEROES(cudaGraphNodeFindInClone),
                                 ZEROES(cudaGraphNodeGetType),
                                 ZEROES(cudaGraphGetNodes),
                                 ZEROES(cudaGraphGetRootNodes),
                                 ZEROES(cudaGraphGetEdges),
                                 ZEROES(cudaGraphNodeGetDependencies),
                                 ZEROES(cudaGraphNodeGetDependentNodes),
                                 ZEROES(cudaGraphAddDependencies),
                                 ZEROES(cudaGraphRemoveDependencies),
                                 ZEROES(cudaGraphDestroyNode),
                                 ZEROES(cudaGraphInstantiate),
                                 ZEROES(cudaGraphInstantiateWithFlags),
                                 ZEROES(cudaGraphInstantiateWithParams),
                                 ZEROES(cudaGraphExecGetFlags),
                                 ZEROES(cudaGraphExecMemcpyNodeSetParams),
                                 ZEROES(cudaGraphExecMemcpyNodeSetParamsToSymbol),
                                 ZEROES(cudaGraphExecMemcpyNodeSetParamsFromSymbol),
                                 ZEROES(cudaGraphExecMemcpyNodeSetParams1D),
                                 ZEROES(cudaGraphExecMemsetNodeSetParams),
                                 ZEROES(cudaGraphExecHostNodeSetParams),
                                 ZEROES(cudaGraphExecChildGraphNodeSetParams),
                                 ZEROES(cudaGraphExecEventRecordNodeSetEvent),
                                 ZEROES(cudaGraphExecEventWaitNodeSetEvent),
                                 ZEROES(cudaGraphNodeSetEnabled),
                                 ZEROES(cudaGraphNodeGetEnabled),
                                 ZEROES(cudaGraphExecUpdate),
                                 ZEROES(cudaGraphUpload),
                                 ZEROES(cudaGraphLaunch),
                                 ZEROES(cudaGraphExecDestroy),
                                 ZEROES(cudaGraphDestroy),
                                 ZEROES(cudaGraphDebugDotPrint),
                                 ZEROES(cudaUserObjectCreate),
                                 ZEROES(cudaUserObjectRetain),
                                 ZEROES(cudaUserObjectRelease),
                                 ZEROES(cudaGraphRetainUserObject),
                                 ZEROES(cudaGraphReleaseUserObject),
                                 ZEROES(cudaGraphAddNode),
                                 ZEROES(cudaGraphNodeSetParams),
                                 ZEROES(cudaGraphExecNodeSetParams),
                                 ZEROES(cudaLibraryLoadData),
                                 ZEROES(cudaLibraryLoadFromFile),
                                 ZEROES(cudaLibraryUnload),
                                 ZEROES(cudaKernelSetAttributeForDevice),
                                 ZEROES(cudaGetFuncBySymbol),
                                 ZEROES(cudaGetKernel)};

static cudaPointerAttributes pointer_attributes;

static const Row valid_calls[] = {
    ROW(cudaGetDeviceCount(out)),
    ROW(cudaGetDevice(out)),
    ROW(cudaGetDeviceFlags(out)),
    ROW(cudaDriverGetVersion(out)),
    ROW(cudaRuntimeGetVersion(out)),
    ROW(cudaDeviceGetAttribute(out, cudaDevAttrWarpSize, 0)),
    ROW(cudaDeviceCanAccessPeer(out, 0, 0)),
    ROW(cudaDeviceGetLimit(out, cudaLimitStackSize)),
    ROW(cudaDeviceGetDefaultMemPool(out, 0)),
    ROW(cudaDeviceSynchronize()),
    ROW(cudaMalloc(made, 4)),
    ROW(cudaMallocHost(made, 4)),
    ROW(cudaFree(nullptr)),
    ROW(cudaFreeHost(nullptr)),
    ROW(cudaMemcpy(a, b, 4, D2D)),
    ROW(cudaMemcpyAsync(a, b, 4, D2D, nb)),
    ROW(cudaMemsetAsync(a, 0, 4, nb)),
    ROW(cudaGetSymbolSize(out, code.table)),
    ROW(cudaStreamCreate(made)),
    ROW(cudaStreamQuery(t)),
    ROW(cudaStreamSynchronize(t)),
    ROW(cudaStreamIsCapturing(t, out)),
    ROW(cudaEventCreate(made)),
    ROW(cudaEventQuery(f)),
    ROW(cudaEventSynchronize(f)),
    ROW(cudaEventRecord(e, nb)),
    ROW(cudaGraphCreate(made, 0)),
    ROW(cudaGraphGetNodes(g, nullptr, out)),
    ROW(cudaGetKernel(made, code.noop)),
    ROW(cudaLaunchKernel(code.noop, 1, 1, args, 0, nb)),
    ROW(cudaPointerGetAttributes(&pointer_attributes, a)),
    ROW(cudaHostGetFlags(out, pinned)),
    ROW(cudaFuncGetName(out, code.noop)),
    ROW(cudaFuncSetCacheConfig(code.noop, cudaFuncCachePreferL1)),
    ROW(cudaMemPoolTrimTo(pool, 0)),
    ROW(cudaEventElapsedTime(made, f, f)),
    ROW(cudaMemRangeGetAttribute(out.as<int>(), 4, cudaMemRangeAttributeReadMostly, managed, 4)),
    ROW(cudaLibraryLoadData(made, kernels_ptx, nullptr, nullptr, 0, nullptr, nullptr, 0)),
    ROW(cudaUserObjectCreate(made, nullptr, nothing, 1, cudaUserObjectNoDestructorSync)),
    ROW(cudaGetDriverEntryPoint("cuInit", made, 0, nullptr)),
    ROW(cudaProfilerStop()),
    ROW(cudaInitDevice(0, 0, 0)),
    ROW(cudaSetDevice(0))};

static std::string current() {
  CUcontext context = nullptr;
  const CUresult result = cuCtxGetCurrent(&context);
  return result == CUDA_SUCCESS ? show(context) : show(result);
}

static std::string primary_state() {
  unsigned flags = 0;
  int active = 0;
  const CUresult result = cuDevicePrimaryCtxGetState(0, &flags, &active);
  return result != CUDA_SUCCESS ? show(result) : (active ? "active " : "inactive ") + show(flags);
}

// The call's code, then the last error if that is another, then the current context.
static std::string outcome_of(const Row& row) {
  const cudaError_t result = row.call();
  const cudaError_t last = cudaGetLastError();
  return show(result) + (last == result ? "" : ", last " + show(last)) + ", " + current();
}

CASE(runtime_zeroes_on_a_new_thread) {
  set_up_runtime();
  for (const Row& row : zero_calls) on_thread(nullptr, [&] { OBSERVE(row.text, row.call()); });
}

CASE(runtime_one_bad_argument) {
  set_up_runtime();
  cudaLibraryLoadData(&lib, kernels_ptx, nullptr, nullptr, 0, nullptr, nullptr, 0);
  SEE(cudaLibraryGetKernel(made, nullptr, "noop"));
  SEE(cudaLibraryGetKernel(nullptr, lib, "noop"));
  SEE(cudaLibraryGetKernelCount(out, nullptr));
  SEE(cudaLibraryGetKernelCount(nullptr, lib));
  SEE(cudaLibraryEnumerateKernels(&kern, 1, nullptr));
  SEE(cudaLibraryGetGlobal(made, out, nullptr, "counter"));
  SEE(cudaLibraryGetManaged(made, out, nullptr, "counter"));
  SEE(cudaEventElapsedTime(nullptr, e, f));
  SEE(cudaEventElapsedTime(made, nullptr, f));
  SEE(cudaStreamBeginCaptureToGraph(s, nullptr, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  SEE(cudaStreamBeginCaptureToGraph(nullptr, g, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  SEE(cudaMemRangeGetAttributes(nullptr, nullptr, nullptr, 0, managed, 4));
}

CASE(runtime_adopts_a_current_primary_context) {
  set_up();
  SEE(cudaMalloc(made, 4));
  SEE(cuDevicePrimaryCtxRelease(0));
  SEE(primary_state());
}

CASE(runtime_reset_of_a_context_it_never_used) {
  set_up();
  SEE(cudaDeviceReset());
  SEE(primary_state());
}

CASE(runtime_reset_on_another_thread) {
  set_up_runtime();
  on_thread(nullptr, [] {
    SEE(cudaSetDevice(0));
    SEE(cudaDeviceReset());
  });
  SEE(primary_state());
  SEE(cudaMalloc(made, 4));
  SEE(primary_state());
}

CASE(runtime_calls_on_a_new_thread) {
  set_up_runtime();
  for (const Row& row : valid_calls)
    on_thread(nullptr, [&] { OBSERVE(row.text, outcome_of(row)); });
}

CASE(runtime_calls_in_a_created_context) {
  set_up_runtime();
  CUcontext created = new_context();
  NAME(created);
  for (const Row& row : valid_calls) OBSERVE(row.text, outcome_of(row));
  SEE(cuCtxPopCurrent(out));
  SEE(current());
}

CASE(runtime_calls_in_a_destroyed_context) {
  set_up_runtime();
  CUcontext doomed = new_context();
  NAME(doomed);
  on_thread(nullptr, [&] { cuCtxDestroy(doomed); });
  for (const Row& row : valid_calls) OBSERVE(row.text, outcome_of(row));
}

CASE(runtime_calls_in_a_host_function) {
  set_up_runtime();
  // Loading code may wait for the stream.
  for (const Row& row : valid_calls) row.call();
  cudaDeviceSynchronize();
  cudaLaunchHostFunc(
      s,
      [](void*) {
        for (const Row& row : valid_calls) OBSERVE(row.text, row.call());
      },
      nullptr);
  cudaStreamSynchronize(s);
}

static void try_valid_calls() {
  for (const Row& row : valid_calls) OBSERVE(row.text, outcome_of(row));
  SEE(cudaGetLastError());
  SEE(cudaPeekAtLastError());
  SEE(cudaDeviceReset());
  SEE(cudaGetLastError());
}

CASE(runtime_calls_in_a_fork) {
  set_up_runtime();
  in_child([] {
    SEE(cudaGetLastError());
    try_valid_calls();
    code.chevrons(1, 1, 0, nullptr);
    SEE(cudaGetLastError());
    SEE(cudaFree(a));
    SEE(cudaStreamDestroy(s));
  });
  SEE(cudaMemset(a, 0, 4));
}

CASE(runtime_forks_at_each_stage) {
  find_registered_code();
  const auto try_a_child = [](const char* stage) {
    const Label label(stage);
    in_child([] {
      SEE(cudaGetLastError());
      SEE(cudaGetDeviceCount(out));
      SEE(cudaGetDevice(out));
      SEE(cudaMalloc(made, 4));
      SEE(cudaGetLastError());
      SEE(cudaGetLastError());
    });
  };
  try_a_child("before any call");
  in_child([&] {
    cudaRuntimeGetVersion(out);
    try_a_child("after cudaRuntimeGetVersion");
  });
  in_child([&] {
    cudaDriverGetVersion(out);
    try_a_child("after cudaDriverGetVersion");
  });
  in_child([&] {
    cudaGetErrorName(cudaSuccess);
    try_a_child("after cudaGetErrorName");
  });
  in_child([&] {
    cudaGetLastError();
    try_a_child("after cudaGetLastError");
  });
  in_child([&] {
    cuInit(0);
    try_a_child("after cuInit");
  });
  cudaGetDeviceCount(out);
  try_a_child("after cudaGetDeviceCount");
}

CASE(runtime_calls_with_no_visible_device) {
  find_registered_code();
  for (const char* value : {"", "0,0"}) {
    in_child([&] {
      const Label label(show(value));
      setenv("CUDA_VISIBLE_DEVICES", value, 1);
      SEE(cudaGetLastError());
      try_valid_calls();
      setenv("CUDA_VISIBLE_DEVICES", "0", 1);
      SEE(cudaGetDeviceCount(out));
      in_child([] { OBSERVE("cudaGetDeviceCount in a child", cudaGetDeviceCount(out)); });
    });
  }
}

CASE(runtime_starts_lazily) {
  find_registered_code();
  cudaDeviceProp properties;
  const auto after = [](cudaError_t result) { return show(result) + ", " + primary_state(); };
  SEE(after(cudaGetLastError()));
  SEE(after(cudaRuntimeGetVersion(out)));
  SEE(after(cudaDriverGetVersion(out)));
  SEE(after(cudaGetDeviceCount(out)));
  SEE(after(cudaGetDevice(out)));
  SEE(after(cudaGetDeviceProperties(&properties, 0)));
  SEE(after(cudaGetDeviceFlags(out)));
  SEE(after(cudaDeviceReset()));
  SEE(after(cudaGetKernel(made, code.noop)));
  SEE(after(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync)));
  SEE(current());
  SEE(after(cudaGetDeviceFlags(out)));
  SEE(after(cudaInitDevice(0, cudaDeviceScheduleYield, 0)));
  SEE(after(cudaInitDevice(0, cudaDeviceScheduleYield, cudaInitDeviceFlagsAreValid)));
  SEE(current());
  SEE(after(cudaSetDevice(0)));
  SEE(current());
  EACH(unsigned, flags, 0, 1, 3, 7, 8, 16, 32, 64, 128, 256) {
    SEE(after(cudaSetDeviceFlags(flags)));
    SEE(cudaGetDeviceFlags(out));
    SEE(after(cudaInitDevice(0, flags, cudaInitDeviceFlagsAreValid)));
  }
  SEE(cudaInitDevice(0, 0, 2));
  SEE(cudaInitDevice(99, 0, 0));
}

CASE(runtime_reset) {
  set_up_runtime();
  unsigned value = 1;
  cudaMemcpyToSymbol(code.counter, &value, 4);
  code.chevrons(1, 1, 0, nullptr);
  SEE(cudaSetDeviceFlags(cudaDeviceScheduleYield));
  SEE(cudaSetDevice(-1));
  SEE(cudaDeviceReset());
  SEE(cudaGetLastError());
  SEE(current());
  SEE(primary_state());
  SEE(cudaGetDevice(out));
  SEE(cudaGetDeviceFlags(out));
  SEE(primary_state());
  SEE(cudaDeviceReset());
  SEE(cudaMemcpyFromSymbol(out.as<unsigned>(), code.counter, 4));
  SEE(current());
  code.chevrons(1, 1, 0, nullptr);
  SEE(cudaGetLastError());
  SEE(cudaGraphDestroy(g));
  on_thread(nullptr, [] { SEE(cudaDeviceReset()); });
  SEE(primary_state());
  SEE(cudaMalloc(made, 4));
  SEE(cuDevicePrimaryCtxReset(0));
  SEE(cudaMalloc(made, 4));
  SEE(cuDevicePrimaryCtxRelease(0));
  SEE(primary_state());
}

CASE(runtime_reset_of_a_shared_context) {
  cuInit(0);
  cuDevicePrimaryCtxRetain(&ctx, 0);
  NAME(ctx);
  SEE(cudaDeviceReset());
  SEE(primary_state());
  SEE(cudaFree(nullptr));
  SEE(current());
  SEE(cuDevicePrimaryCtxRelease(0));
  SEE(primary_state());
  CUcontext created = new_context();
  NAME(created);
  SEE(cudaMalloc(made, 4));
  SEE(cudaDeviceReset());
  SEE(current());
  SEE(primary_state());
  SEE(cuMemAlloc(made, 4));
  SEE(cudaMalloc(made, 4));
}

CASE(runtime_last_error) {
  set_up_runtime();
  SEE(cudaSetDevice(99));
  on_thread(nullptr, [] { SEE(cudaPeekAtLastError()); });
  SEE(cudaMemcpy(a, b, 4, raw{9}));
  SEE(cudaGetLastError());
  SEE(cuMemAlloc(made, 0));
  SEE(cudaGetLastError());
  const Hold hold(s);
  SEE(cudaStreamQuery(s));
  SEE(cudaGetLastError());
  cudaEventRecord(e, s);
  SEE(cudaEventQuery(e));
  SEE(cudaGetLastError());
  SEE(cudaEventElapsedTime(made, e, e));
  SEE(cudaGetLastError());
}

// Handlers run in reverse order, so each shows whether the runtime's own was registered before it.
CASE(runtime_exit) {
  find_registered_code();
  std::atexit([] {
    SEE(cudaGetLastError());
    SEE(cudaFree(a));
    SEE(cudaGetLastError());
    SEE(cudaGetLastError());
    SEE(cudaPeekAtLastError());
    SEE(cudaFree(nullptr));
    SEE(cudaStreamDestroy(s));
    SEE(cudaGetDevice(out));
    SEE(cudaGetDeviceCount(out));
    SEE(cudaSetDevice(0));
    SEE(cudaRuntimeGetVersion(out));
    SEE(cudaDriverGetVersion(out));
    SEE(cudaDeviceSynchronize());
    SEE(cudaDeviceReset());
    _exit(0);
  });
  cudaGetLastError();
  cudaRuntimeGetVersion(out);
  std::atexit([] { OBSERVE("registered after cudaGetLastError", cudaMalloc(made, 4)); });
  cudaGetDeviceCount(out);
  std::atexit([] { OBSERVE("registered after cudaGetDeviceCount", cudaMalloc(made, 4)); });
  set_up_runtime();
  std::atexit([] { OBSERVE("registered after cudaMalloc", cudaMalloc(made, 4)); });
  std::exit(0);
}

CASE(runtime_exit_after_the_driver_started) {
  cuInit(0);
  std::atexit([] {
    SEE(cudaMalloc(made, 4));
    _exit(0);
  });
  cudaFree(nullptr);
  std::exit(0);
}

}  // namespace conformance::runtime_states
