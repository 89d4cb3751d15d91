// Stands in for NVIDIA's driver under the layer, where there is no GPU. Like that, it reuses
// handles and addresses at once, and trusts them. It moves no bytes.
#include <cuda.h>
#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

struct CUctx_st {};
struct CUevent_st {
  CUcontext context;
};
struct CUgraphNode_st {
  CUdeviceptr filled;
};
struct CUgraph_st {
  std::vector<CUgraphNode> nodes;
};
struct CUgraphExec_st {};
struct CUmod_st {};
struct CUfunc_st {};
struct CUstream_st {
  CUcontext context;
  CUstreamCaptureStatus status;
  CUgraph graph;
};

namespace {

std::vector<CUcontext> contexts;
std::map<CUdeviceptr, size_t> device_memory;

CUstream stream_of(CUstream handle) {
  static CUstream_st default_stream{};
  return handle > CU_STREAM_PER_THREAD ? handle : &default_stream;
}

template <typename T>
CUresult give(T* output, T value) {
  if (output) *output = value;
  return CUDA_SUCCESS;
}

template <typename T>
CUresult destroy(T* object) {
  delete object;
  return CUDA_SUCCESS;
}

void* map_pages(size_t size, int protection) {
  return mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
CUresult cuInit(unsigned) { return CUDA_SUCCESS; }

CUresult cuGetProcAddress(const char* name, void** output, int, cuuint64_t,
                          CUdriverProcAddressQueryResult*) {
  Dl_info own{};
  dladdr(&contexts, &own);
  return give(output, dlsym(dlopen(own.dli_fname, RTLD_LAZY), (std::string(name) + "_v2").c_str()));
}

CUresult cuCtxCreate(CUcontext* output, CUctxCreateParams*, unsigned, CUdevice) {
  return give(output, contexts.emplace_back(new CUctx_st));
}
CUresult cuCtxGetCurrent(CUcontext* output) {
  return give(output, contexts.empty() ? nullptr : contexts.back());
}
CUresult cuCtxPopCurrent(CUcontext*) {
  contexts.pop_back();
  return CUDA_SUCCESS;
}
CUresult cuCtxDestroy(CUcontext context) {
  std::erase(contexts, context);
  return destroy(context);
}
CUresult cuCtxSynchronize() { return CUDA_SUCCESS; }

CUresult cuModuleLoadData(CUmodule* output, const void*) { return give(output, new CUmod_st); }
CUresult cuModuleUnload(CUmodule module) { return destroy(module); }
CUresult cuModuleGetFunction(CUfunction* output, CUmodule, const char*) {
  static CUfunc_st only;
  return give(output, &only);
}
CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, CUstream, void**, void**) {
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* output, unsigned) {
  return give(output, new CUstream_st{contexts.back()});
}
CUresult cuStreamDestroy(CUstream stream) { return destroy(stream); }
CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned) { return CUDA_SUCCESS; }
CUresult cuStreamSynchronize(CUstream stream) {
  if (stream_of(stream)->status == CU_STREAM_CAPTURE_STATUS_NONE) return CUDA_SUCCESS;
  stream->status = CU_STREAM_CAPTURE_STATUS_INVALIDATED;
  return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}
CUresult cuStreamQuery(CUstream stream) { return cuStreamSynchronize(stream); }
CUresult cuLaunchHostFunc(CUstream, CUhostFn function, void* data) {
  function(data);
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* output, unsigned) {
  return give(output, new CUevent_st{contexts.back()});
}
CUresult cuEventDestroy(CUevent event) { return destroy(event); }
CUresult cuEventRecord(CUevent event, CUstream stream) {
  return event->context == stream->context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuMemAlloc(CUdeviceptr* output, size_t size) {
  device_memory[*output = reinterpret_cast<CUdeviceptr>(map_pages(size, PROT_NONE))] = size;
  return CUDA_SUCCESS;
}
CUresult cuMemFree(CUdeviceptr address) {
  const auto freed = device_memory.extract(address);
  if (!freed) return CUDA_ERROR_INVALID_VALUE;
  munmap(reinterpret_cast<void*>(address), freed.mapped());
  return CUDA_SUCCESS;
}
CUresult cuMemAllocAsync(CUdeviceptr* output, size_t size, CUstream) {
  return cuMemAlloc(output, size);
}
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream) { return cuMemFree(address); }
CUresult cuMemAllocHost(void** output, size_t size) {
  return give(output, map_pages(size, PROT_READ | PROT_WRITE));
}
CUresult cuPointerGetAttributes(unsigned, CUpointer_attribute*, void** values,
                                CUdeviceptr address) {
  return give(static_cast<int*>(values[0]),
              device_memory.contains(address) ? int{CU_MEMORYTYPE_DEVICE} : 0);
}
CUresult cuMemcpyHtoD(CUdeviceptr, const void*, size_t) { return CUDA_SUCCESS; }
CUresult cuMemcpyHtoDAsync(CUdeviceptr, const void*, size_t, CUstream) { return CUDA_SUCCESS; }
CUresult cuMemcpyDtoHAsync(void*, CUdeviceptr, size_t, CUstream) { return CUDA_SUCCESS; }
CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char, size_t, CUstream stream) {
  if (CUgraph graph = stream_of(stream)->graph) graph->nodes.push_back(new CUgraphNode_st{address});
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
  stream->status = CU_STREAM_CAPTURE_STATUS_ACTIVE;
  return give(&stream->graph, new CUgraph_st);
}
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* output) {
  return give(output, stream_of(stream)->status);
}
CUresult cuStreamEndCapture(CUstream stream, CUgraph* output) {
  const bool is_valid = stream->status == CU_STREAM_CAPTURE_STATUS_ACTIVE;
  *output = is_valid ? stream->graph : nullptr;
  *stream = {stream->context};
  return is_valid ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}
CUresult cuGraphDestroy(CUgraph graph) { return destroy(graph); }
CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  if (nodes) std::ranges::copy(graph->nodes, nodes);
  return give(count, graph->nodes.size());
}
CUresult cuGraphNodeGetType(CUgraphNode, CUgraphNodeType* output) {
  return give(output, CU_GRAPH_NODE_TYPE_MEMSET);
}
CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* output) {
  return give(&output->dst, node->filled);
}
CUresult cuGraphInstantiate(CUgraphExec* output, CUgraph, unsigned long long) {
  return give(output, new CUgraphExec_st);
}
CUresult cuGraphLaunch(CUgraphExec, CUstream) { return CUDA_SUCCESS; }
CUresult cuGraphExecDestroy(CUgraphExec executable) { return destroy(executable); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
