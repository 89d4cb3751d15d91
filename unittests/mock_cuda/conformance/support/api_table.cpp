#include "support/api_table.hpp"

#define API(...)                             \
  {                                          \
#__VA_ARGS__, [] { return __VA_ARGS__; } \
  }
#define API_AFTER(preparation, ...)                               \
  {                                                               \
#__VA_ARGS__, [] { return __VA_ARGS__; }, [] { preparation; } \
  }

namespace conformance {
namespace {

// An output whose value is of no interest.
struct Ignored {
  template <class T>
  operator T*() const {
    static std::remove_const_t<T> value[32];
    return value;
  }
} constexpr any;

uint64_t scratch[32];
CUdeviceptr managed, zero_word, spare;
char* spare_host;
CUstream spare_stream;
CUevent done, spare_event;
CUmodule spare_module;
CUlibrary spare_library;
CUmemoryPool spare_pool;
CUgraph spare_graph;
CUgraphExec spare_exec;
CUgraphNode fill_node;
CUDA_MEMCPY2D rows;
CUDA_MEMCPY3D layers;
CUDA_MEMSET_NODE_PARAMS one_word;
CUDA_KERNEL_NODE_PARAMS kernel_node;
CUmemPoolProps pool_props;
CUstreamBatchMemOpParams one_write;
std::string tiny_ptx;

CUresult launch_ex(CUstream stream) {
  const CUlaunchConfig config{1, 1, 1, 32, 1, 1, 0, stream};
  return cuLaunchKernelEx(&config, k, args, nullptr);
}

CUresult copy_batch(CUstream stream) {
  size_t size = 4, first = 0;
  CUmemcpyAttributes attributes{CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
  return cuMemcpyBatchAsync(&d, &d2, &size, 1, &attributes, &first, 1, stream);
}

CUresult load_library(CUlibrary* library) {
  return cuLibraryLoadData(library, tiny_ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0);
}

}  // namespace

void set_up_api_table() {
  set_up();
  load_kernels();
  managed = new_managed();
  zero_word = d2 + 2048;
  done = new_event();
  cuEventRecord(done, nb);
  rows = copy_2d();
  layers = copy_3d();
  one_word = memset_params();
  kernel_node = kernel_params();
  pool_props = pool_properties();
  one_write = write_op(d, 1);
  tiny_ptx = ptx(".visible .entry bare() { ret; }");
  fill_node = add(g, "memset");
  x = instantiate(g);
  // The first use of each loads code, which is not what the cases are about.
  launch(k, s);
  launch(reinterpret_cast<CUfunction>(kern), s);
  cuGraphLaunch(x, s);
  cuCtxSynchronize();
}

const std::vector<Api>& stream_calls() {
  static const std::vector<Api> calls = {
      API(cuStreamQuery(on)),
      API(cuStreamSynchronize(on)),
      API(cuStreamGetFlags(on, any)),
      API(cuStreamGetPriority(on, any)),
      API(cuStreamGetId(on, any)),
      API(cuStreamGetCtx(on, any)),
      API(cuStreamGetDevice(on, any)),
      API(cuStreamIsCapturing(on, any)),
      API(cuStreamGetCaptureInfo(on, any, nullptr, nullptr, nullptr, nullptr, nullptr)),
      API(cuStreamGetAttribute(on, CU_LAUNCH_ATTRIBUTE_PRIORITY, any)),
      API(cuStreamSetAttribute(on, CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN, any)),
      API(cuStreamCopyAttributes(on, nb)),
      API_AFTER(spare_event = new_event(), cuEventRecord(spare_event, on)),
      API_AFTER(spare_event = new_event(),
                cuEventRecordWithFlags(spare_event, on, CU_EVENT_RECORD_EXTERNAL)),
      API(cuStreamWaitEvent(on, f, 0)),
      API(cuStreamWaitEvent(on, done, 0)),
      API(cuStreamWaitEvent(on, done, CU_EVENT_WAIT_EXTERNAL)),
      API(cuLaunchHostFunc(on, nothing, nullptr)),
      API(cuStreamAddCallback(on, no_callback, nullptr, 0)),
      API(cuMemcpyAsync(d, d2, 4, on)),
      API(cuMemcpyAsync(d, d2, 0, on)),
      API(cuMemcpyAsync(at(pageable), at(pinned), 4, on)),
      API(cuMemcpyHtoDAsync(d, pinned, 4, on)),
      API(cuMemcpyHtoDAsync(d, pageable, 4, on)),
      API(cuMemcpyDtoHAsync(pinned, d, 4, on)),
      API(cuMemcpyDtoHAsync(pageable, d, 4, on)),
      API(cuMemcpyDtoDAsync(d, d2, 4, on)),
      API(cuMemcpyDtoDAsync(d, d2, usual_size + 1, on)),
      API(cuMemcpyPeerAsync(d, ctx, d2, ctx, 4, on)),
      API(cuMemcpy2DAsync(&rows, on)),
      API(cuMemcpy3DAsync(&layers, on)),
      API(copy_batch(on)),
      API(cuMemsetD8Async(d, 1, 4, on)),
      API(cuMemsetD8Async(d, 1, 0, on)),
      API(cuMemsetD32Async(d + 1, 1, 1, on)),
      API(cuMemsetD2D16Async(d, 64, 1, 4, 2, on)),
      API(cuMemAllocAsync(any, 64, on)),
      API(cuMemAllocAsync(any, 0, on)),
      API(cuMemAllocFromPoolAsync(any, 64, pool, on)),
      API_AFTER(spare = new_pooled(nb), cuMemFreeAsync(spare, on)),
      API(cuMemFreeAsync(0, on)),
      API(cuMemPrefetchAsync(managed, usual_size, on_device, 0, on)),
      API(cuStreamAttachMemAsync(on, managed, 0, CU_MEM_ATTACH_GLOBAL)),
      API(cuStreamWriteValue32(on, d, 1, 0)),
      API(cuStreamWaitValue32(on, zero_word, 0, CU_STREAM_WAIT_VALUE_EQ)),
      API(cuStreamBatchMemOp(on, 1, &one_write, 0)),
      API(launch(k, on)),
      API(launch(reinterpret_cast<CUfunction>(kern), on)),
      API(launch(nullptr, on)),
      API(launch_ex(on)),
      API(cuLaunchKernel(k, 0, 1, 1, 32, 1, 1, 0, on, args, nullptr)),
      API(cuLaunchCooperativeKernel(k, 1, 1, 1, 32, 1, 1, 0, on, args)),
      API(cuGraphUpload(x, on)),
      API(cuGraphLaunch(x, on)),
  };
  return calls;
}

const std::vector<Api>& streamless_calls() {
  static const std::vector<Api> calls = {
      API(cuDriverGetVersion(any)),
      API(cuDeviceGetCount(any)),
      API(cuDeviceGet(any, 0)),
      API(cuDeviceGetName(any, 32, 0)),
      API(cuDeviceTotalMem(any, 0)),
      API(cuDeviceGetAttribute(any, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0)),
      API(cuDeviceCanAccessPeer(any, 0, 0)),
      API(cuGetProcAddress("cuInit", any, 13000, 0, nullptr)),
      API(cuDevicePrimaryCtxGetState(0, any, any)),
      API(cuDevicePrimaryCtxSetFlags(0, 0)),
      API(cuCtxGetCurrent(any)),
      API(cuCtxGetDevice(any)),
      API(cuCtxGetFlags(any)),
      API(cuCtxSetFlags(0)),
      API(cuCtxGetId(nullptr, any)),
      API(cuCtxGetApiVersion(nullptr, any)),
      API(cuCtxSynchronize()),
      API(cuCtxSynchronize_v2(ctx)),
      API(cuCtxGetLimit(any, CU_LIMIT_STACK_SIZE)),
      API(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 1024)),
      API(cuCtxGetCacheConfig(any)),
      API(cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_NONE)),
      API(cuCtxGetStreamPriorityRange(any, any)),
      API(cuCtxResetPersistingL2Cache()),
      API(cuCtxEnablePeerAccess(ctx, 0)),
      API(cuCtxDisablePeerAccess(ctx)),
      API_AFTER(spare_event = new_event(), cuCtxRecordEvent(ctx, spare_event)),
      API(cuCtxWaitEvent(ctx, done)),
      API(cuMemGetInfo(any, any)),
      API(cuMemAlloc(any, 4)),
      API(cuMemAlloc(any, 0)),
      API(cuMemAlloc(nullptr, 4)),
      API(cuMemAllocPitch(any, any, 4, 4, 4)),
      API(cuMemAllocManaged(any, 4, CU_MEM_ATTACH_GLOBAL)),
      API(cuMemAllocHost(any, 4)),
      API(cuMemHostAlloc(any, 4, 0)),
      API_AFTER(spare = new_memory(), cuMemFree(spare)),
      API(cuMemFree(0)),
      API(cuMemFree(d + 8)),
      API_AFTER(spare_host = new_pinned(), cuMemFreeHost(spare_host)),
      API(cuMemFreeHost(nullptr)),
      API_AFTER(spare_host = new_pages(), cuMemHostRegister(spare_host, usual_size, 0)),
      API_AFTER(spare_host = new_registered(), cuMemHostUnregister(spare_host)),
      API(cuMemGetAddressRange(any, any, d)),
      API(cuMemHostGetDevicePointer(any, pinned, 0)),
      API(cuMemHostGetFlags(any, pinned)),
      API(cuPointerGetAttribute(scratch, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, d)),
      API(cuMemAdvise(managed, usual_size, CU_MEM_ADVISE_UNSET_READ_MOSTLY, on_device)),
      API(cuMemRangeGetAttribute(scratch, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, managed,
                                 usual_size)),
      API(cuMemcpy(d, d2, 4)),
      API(cuMemcpy(at(pageable), at(pinned), 4)),
      API(cuMemcpyHtoD(d, pageable, 4)),
      API(cuMemcpyHtoD(d, pageable, 0)),
      API(cuMemcpyDtoH(pinned, d, 4)),
      API(cuMemcpyDtoD(d, d2, 4)),
      API(cuMemcpyPeer(d, ctx, d2, ctx, 4)),
      API(cuMemcpy2D(&rows)),
      API(cuMemcpy3D(&layers)),
      API(cuMemsetD8(d, 1, 4)),
      API(cuMemsetD2D32(d, 64, 1, 4, 2)),
      API(cuDeviceGetDefaultMemPool(any, 0)),
      API(cuDeviceGetMemPool(any, 0)),
      API(cuDeviceSetMemPool(0, pool)),
      API(cuMemPoolCreate(any, &pool_props)),
      API_AFTER(spare_pool = new_pool(), cuMemPoolDestroy(spare_pool)),
      API(cuMemPoolTrimTo(pool, 0)),
      API(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, scratch)),
      API(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, scratch + 1)),
      API(cuStreamCreate(any, 0)),
      API(cuStreamCreateWithPriority(any, 1, -1)),
      API_AFTER(spare_stream = new_stream(), cuStreamDestroy(spare_stream)),
      API(cuEventCreate(any, 0)),
      API(cuEventQuery(f)),
      API(cuEventQuery(done)),
      API(cuEventSynchronize(f)),
      API(cuEventSynchronize(done)),
      API(cuEventElapsedTime(any, done, done)),
      API_AFTER(spare_event = new_event(), cuEventDestroy(spare_event)),
      API(cuModuleGetLoadingMode(any)),
      API(cuModuleLoadData(any, tiny_ptx.c_str())),
      API_AFTER(cuModuleLoadData(&spare_module, tiny_ptx.c_str()), cuModuleUnload(spare_module)),
      API(cuModuleGetFunction(any, mod, "noop")),
      API(cuModuleGetGlobal(any, any, mod, "counter")),
      API(cuLinkCreate(0, nullptr, nullptr, any)),
      API(load_library(any)),
      API_AFTER(load_library(&spare_library), cuLibraryUnload(spare_library)),
      API(cuLibraryGetKernel(any, lib, "noop")),
      API(cuLibraryGetModule(any, lib)),
      API(cuLibraryGetGlobal(any, any, lib, "counter")),
      API(cuKernelGetFunction(any, kern)),
      API(cuKernelGetAttribute(any, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kern, 0)),
      API(cuFuncGetAttribute(any, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, k)),
      API(cuFuncSetAttribute(k, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1024)),
      API(cuFuncSetCacheConfig(k, CU_FUNC_CACHE_PREFER_NONE)),
      API(cuFuncGetParamInfo(k, 0, any, any)),
      API(cuOccupancyMaxActiveBlocksPerMultiprocessor(any, k, 32, 0)),
      API(cuGraphCreate(any, 0)),
      API(cuGraphClone(any, g)),
      API(cuGraphGetNodes(g, nullptr, any)),
      API_AFTER(spare_graph = new_graph(), cuGraphAddEmptyNode(any, spare_graph, nullptr, 0)),
      API_AFTER(spare_graph = new_graph(),
                cuGraphAddMemsetNode(any, spare_graph, nullptr, 0, &one_word, ctx)),
      API_AFTER(spare_graph = new_graph(),
                cuGraphAddMemcpyNode(any, spare_graph, nullptr, 0, &layers, ctx)),
      API_AFTER(spare_graph = new_graph(),
                cuGraphAddKernelNode(any, spare_graph, nullptr, 0, &kernel_node)),
      API_AFTER(spare_graph = new_graph(), cuGraphDestroy(spare_graph)),
      API(cuGraphInstantiate(any, g, 0)),
      API(cuGraphExecUpdate(x, g, any)),
      API(cuGraphExecMemsetNodeSetParams(x, fill_node, &one_word, ctx)),
      API_AFTER(spare_exec = instantiate(g), cuGraphExecDestroy(spare_exec)),
      API(cuDeviceGraphMemTrim(0)),
      API(cuDeviceGetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT, scratch)),
      API(cuUserObjectCreate(any, scratch, nothing, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)),
  };
  return calls;
}

std::vector<Api> all_calls() {
  std::vector<Api> calls = streamless_calls();
  calls.insert(calls.end(), stream_calls().begin(), stream_calls().end());
  return calls;
}

}  // namespace conformance
