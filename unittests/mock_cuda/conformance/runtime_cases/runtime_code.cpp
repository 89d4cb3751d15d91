// Kernels, libraries and graphs.
#include <array>

#include "runtime_cases/fixture.hpp"

namespace conformance::runtime_code {

static cudaError_t chevrons(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  cudaGetLastError();
  code.chevrons(grid, block, shared_bytes, stream);
  return cudaGetLastError();
}

CASE(runtime_launches) {
  set_up_runtime();
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {3, 1, 1};
  vary<cudaLaunchConfig_t>(
      {2, 32, 0, s, &cluster, 0},
      {CHANGE(), CHANGE(p.gridDim.y = 0), CHANGE(p.gridDim.y = 65536), CHANGE(p.blockDim = 0),
       CHANGE(p.blockDim.y = 64), CHANGE(p.dynamicSmemBytes = MiB),
       CHANGE(p.dynamicSmemBytes = size_t{1} << 32), CHANGE(p.gridDim = 100000),
       CHANGE(p.numAttrs = 1)},
      [](const cudaLaunchConfig_t& p) {
        SEE(chevrons(p.gridDim, p.blockDim, p.dynamicSmemBytes, s));
        SEE(cudaLaunchKernel(code.noop, p.gridDim, p.blockDim, args, p.dynamicSmemBytes, s));
        SEE(cudaLaunchCooperativeKernel(code.noop, p.gridDim, p.blockDim, args, p.dynamicSmemBytes,
                                        s));
        SEE(cudaLaunchKernelExC(&p, code.noop, args));
      });
  SEE(cudaLaunchKernel(code.noop, 1, 1, nullptr, 0, s));
  SEE(cudaDeviceSynchronize());
}

static std::string attributes_of(const void* function) {
  cudaFuncAttributes p{};
  std::string text = show(cudaFuncGetAttributes(&p, function));
  for (const int value :
       {static_cast<int>(p.sharedSizeBytes), static_cast<int>(p.localSizeBytes),
        p.maxThreadsPerBlock, p.ptxVersion, p.binaryVersion, p.maxDynamicSharedSizeBytes,
        p.preferredShmemCarveout, p.requiredClusterWidth, p.nonPortableClusterSizeAllowed}) {
    text += " " + show(value);
  }
  return text;
}

CASE(runtime_functions) {
  set_up_runtime();
  SEE(attributes_of(code.bounded));
  SEE(attributes_of(code.tiled));
  SEE(cudaFuncGetName(out, code.mangled));
  SEE(cudaFuncGetParamInfo(code.noop, 2, out, out2));
  SEE(cudaFuncGetParamInfo(code.noop, 3, out, out2));
  RANGE(attribute, 7, 16) SEE(cudaFuncSetAttribute(code.tiled, raw{attribute}, 1));
  SEE(attributes_of(code.tiled));
  SEE(cudaOccupancyMaxActiveBlocksPerMultiprocessor(out, code.noop, 256, 0));
  SEE(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out, code.noop, 256, 0, 9));
  SEE(cudaOccupancyAvailableDynamicSMemPerBlock(out, code.noop, 2, 256));

  cudaKernel_t kernel = nullptr;
  cudaFunction_t function = nullptr;
  SEE(cudaGetKernel(&kernel, code.noop));
  SEE(cudaGetFuncBySymbol(&function, code.noop));
  NAME(kernel);
  NAME(function);
  SEE(cuKernelGetFunction(out, kernel));
  SEE(launch(function, s));
  const cudaLaunchConfig_t config{1, 1, 0, s};
  EACH(const void*, given, nullptr, kernel, function, pageable) {
    SEE(cudaLaunchKernel(given, 1, 1, args, 0, s));
    SEE(cudaLaunchKernelExC(&config, given, args));
    SEE(attributes_of(given));
    SEE(cudaFuncSetAttribute(given, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
    SEE(cudaFuncSetCacheConfig(given, cudaFuncCachePreferL1));
    SEE(cudaFuncGetName(out, given));
    SEE(cudaFuncGetParamInfo(given, 1, out, out2));
    SEE(cudaOccupancyMaxActiveBlocksPerMultiprocessor(out, given, 256, 0));
    SEE(cudaGetKernel(out, given));
    SEE(cudaGetFuncBySymbol(out, given));
    cudaKernelNodeParams p = noop_node();
    p.func = const_cast<void*>(given);
    SEE(cudaGraphAddKernelNode(made, g, nullptr, 0, &p));
  }
  load_kernels();
  RANGE(i, 0, 2) {
    CUfunction launched = std::array{k, reinterpret_cast<CUfunction>(kern), function}[i];
    cudaKernelNodeParams p{};
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    launch(launched, s);
    cudaStreamEndCapture(s, &g);
    SEE(cudaGraphKernelNodeGetParams(nodes_of(g).at(0), &p));
    SEE(p.func == kern ? "kern" : p.func == code.noop ? "stub" : p.func ? "other" : "null");
  }
  SEE(cudaFuncSetAttribute(code.noop, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
  SEE(cudaLaunchKernel(code.noop, 1, 1, args, 65536, s));
  SEE(cuKernelGetAttribute(out, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel, 0));
}

CASE(runtime_libraries) {
  set_up_runtime();
  SEE(cudaLibraryLoadData(&lib, kernels_ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  SEE(cudaLibraryGetKernelCount(out, lib));
  SEE(cudaLibraryGetKernel(made, lib, "missing"));
  SEE(cudaLibraryGetGlobal(made, out, lib, "missing"));
  SEE(cudaLibraryGetKernel(&kern, lib, "noop"));
  SEE(cudaKernelSetAttributeForDevice(kern, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536, 0));
  SEE(cudaLaunchKernel(kern, 1, 1, args, 65536, s));
  SEE(cudaLibraryUnload(lib));
  SEE(cudaLibraryLoadFromFile(made, "/missing", nullptr, nullptr, 0, nullptr, nullptr, 0));
}

CASE(runtime_first_launch_is_captured) {
  set_up_runtime();
  SEE(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  SEE(chevrons(1, 1, 0, s));
  SEE(cudaMemcpyToSymbolAsync(code.table, pinned, 4, 0, H2D, s));
  SEE(cudaMemcpyAsync(pinned, a, 4, D2H, s));
  SEE(cudaMemcpyAsync(pageable, pinned, 4, H2H, s));
  SEE(cudaStreamGetCaptureInfo(s, out, made, nullptr, nullptr, nullptr, out2));
  on_thread(nullptr, [] { SEE(cudaSetDevice(0)); });
  SEE(cudaStreamEndCapture(s, &g));
  SEE(shape(g));
  for (cudaGraphNode_t node : nodes_of(g)) {
    cudaKernelNodeParams kernel{};
    cudaMemcpy3DParms copy{};
    if (cudaGraphKernelNodeGetParams(node, &kernel) == cudaSuccess) SEE(kernel.func);
    if (cudaGraphMemcpyNodeGetParams(node, &copy) == cudaSuccess) SEE(describe(copy));
  }
}

CASE(runtime_calls_in_a_capture) {
  set_up_runtime();
#define CAPTURED(...)                                     \
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal); \
  SEE(__VA_ARGS__);                                       \
  say("then", end_capture(s))
  CAPTURED(cudaMalloc(made, 4));
  CAPTURED(cudaMalloc(made, 0));
  CAPTURED(cudaMallocHost(made, 0));
  CAPTURED(cudaFree(nullptr));
  CAPTURED(cudaFreeHost(nullptr));
  CAPTURED(cudaMemcpy(a, b, 0, D2D));
  CAPTURED(cudaMemset(a, 0, 0));
  CAPTURED(cudaMemcpy(pageable, pinned, 4, H2H));
  CAPTURED(cudaMemcpy2DAsync(a, 64, b, 64, 4, 2, D2D, s));
  CAPTURED(cudaMemcpyPeerAsync(a, 0, b, 0, 4, s));
  CAPTURED(cudaGetSymbolAddress(made, code.table));
  CAPTURED(cudaDeviceSynchronize());
  CAPTURED(cudaStreamSynchronize(s));
  CAPTURED(chevrons(1, 0, 0, s));
#undef CAPTURED
}

CASE(runtime_graph_nodes) {
  set_up_runtime();
  cudaGraphNode_t kernel = nullptr, copy = nullptr, fill = nullptr, allocation = nullptr;
  cudaKernelNodeParams launch = noop_node();
  cudaMemcpy3DParms box = box_copy();
  cudaMemsetParams memset{a, 0, 3, 1, 4, 1};
  SEE(cudaGraphAddKernelNode(&kernel, g, nullptr, 0, &launch));
  SEE(cudaGraphAddMemsetNode(&fill, g, &kernel, 1, &memset));
  SEE(cudaGraphAddMemcpyNode(&copy, g, &fill, 1, &box));
  SEE(cudaGraphKernelNodeGetParams(kernel, &launch));
  say("launch", show(launch.func) + " " + show(launch.gridDim.x) + " " + show(launch.blockDim.x));
  SEE(cudaGraphMemcpyNodeGetParams(copy, &box));
  SEE(describe(box));
  RANGE(kind, 0, 4) {
    SEE(cudaGraphMemcpyNodeSetParams1D(copy, pinned + 8, pinned, 4, raw{kind}));
    cudaGraphMemcpyNodeGetParams(copy, &box);
    SEE(describe(box));
  }
  SEE(cudaGraphMemcpyNodeSetParamsToSymbol(copy, code.table, a, 4, 4, D2D));
  cudaGraphMemcpyNodeGetParams(copy, &box);
  SEE(describe(box));
  SEE(cudaGraphInstantiate(&x, g, 0));
  SEE(cudaGraphExecMemcpyNodeSetParams1D(x, copy, b, a, 4, D2D));
  memset.value = 5;
  SEE(cudaGraphExecMemsetNodeSetParams(x, fill, &memset));
  SEE(cudaGraphExecKernelNodeSetParams(x, kernel, &launch));
  SEE(cudaGraphLaunch(x, s));
  SEE(bytes(at(b), 6));

  cudaGraphNodeParams p{cudaGraphNodeTypeKernel};
  p.kernel.func = launch.func;
  p.kernel.gridDim = p.kernel.blockDim = 1;
  p.kernel.kernelParams = args;
  SEE(cudaGraphAddNode(made, g, nullptr, nullptr, 0, &p));
  SEE(cudaGraphNodeSetParams(kernel, &p));
  SEE(cudaGraphExecNodeSetParams(x, kernel, &p));
  p.reserved1[28] = 1;
  SEE(cudaGraphAddNode(made, g, nullptr, nullptr, 0, &p));
  cudaGraphNodeParams q{cudaGraphNodeTypeMemcpy};
  q.memcpy.copyParams = box_copy();
  SEE(cudaGraphAddNode(made, g, nullptr, nullptr, 0, &q));
  q.memcpy.flags = 1;
  SEE(cudaGraphAddNode(made, g, nullptr, nullptr, 0, &q));
  cudaGraphExecUpdateResultInfo update{};
  SEE(cudaGraphExecUpdate(x, g, &update));
  SEE(update.result);
  cudaGraphNodeParams r{cudaGraphNodeTypeMemAlloc};
  r.alloc.poolProps = {.allocType = cudaMemAllocationTypePinned, .location = device_0};
  r.alloc.bytesize = 4;
  SEE(cudaGraphAddNode(&allocation, g, nullptr, nullptr, 0, &r));
  SEE(cudaGraphAddMemFreeNode(made, g, &allocation, 1, r.alloc.dptr));
  cudaGraphInstantiateParams how{cudaGraphInstantiateFlagUpload, s};
  SEE(cudaGraphInstantiateWithParams(made, g, &how));
  SEE(how.result_out);
  SEE(cudaGraphInstantiate(made, g, 0));
  SEE(shape(g));
}

}  // namespace conformance::runtime_code
