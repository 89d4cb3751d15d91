// Launches in every form, and their limits.
#include "support/graph_tools.hpp"

namespace conformance::launches {

static CUresult launch_with(const CUDA_KERNEL_NODE_PARAMS& p) {
  return cuLaunchKernel(p.func, p.gridDimX, p.gridDimY, p.gridDimZ, p.blockDimX, p.blockDimY,
                        p.blockDimZ, p.sharedMemBytes, s, p.kernelParams, p.extra);
}

static CUresult launch_extended(const CUDA_KERNEL_NODE_PARAMS& p,
                                std::vector<CUlaunchAttribute> attributes = {}) {
  const CUlaunchConfig config{p.gridDimX,        p.gridDimY,
                              p.gridDimZ,        p.blockDimX,
                              p.blockDimY,       p.blockDimZ,
                              p.sharedMemBytes,  s,
                              attributes.data(), static_cast<unsigned>(attributes.size())};
  return cuLaunchKernelEx(&config, p.func, p.kernelParams, p.extra);
}

static CUresult launch_cooperative(const CUDA_KERNEL_NODE_PARAMS& p) {
  return cuLaunchCooperativeKernel(p.func, p.gridDimX, p.gridDimY, p.gridDimZ, p.blockDimX,
                                   p.blockDimY, p.blockDimZ, p.sharedMemBytes, s, p.kernelParams);
}

static size_t buffer_size;
static void** buffer_of(size_t size) {
  static void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, pageable, CU_LAUNCH_PARAM_BUFFER_SIZE,
                          &buffer_size, CU_LAUNCH_PARAM_END};
  buffer_size = size;
  return extra;
}

CASE(launch_geometry) {
  set_up();
  load_kernels();
  vary(kernel_params(),
       {CHANGE(),
        CHANGE(p.func = nullptr),
        CHANGE(p.func = nullptr, p.gridDimX = 0),
        CHANGE(p.func = reinterpret_cast<CUfunction>(kern)),
        CHANGE(p.gridDimX = 0),
        CHANGE(p.gridDimZ = 0),
        CHANGE(p.gridDimX = 0x80000000),
        CHANGE(p.gridDimY = 65535),
        CHANGE(p.gridDimY = 65536),
        CHANGE(p.gridDimZ = 65536),
        CHANGE(p.gridDimX = 4224),
        CHANGE(p.gridDimX = 4225),
        CHANGE(p.blockDimX = 0),
        CHANGE(p.blockDimY = 0),
        CHANGE(p.blockDimX = 1024),
        CHANGE(p.blockDimX = 1025),
        CHANGE(p.blockDimY = 33),
        CHANGE(p.blockDimX = 1, p.blockDimY = 1024),
        CHANGE(p.blockDimX = 1, p.blockDimZ = 64),
        CHANGE(p.blockDimX = 1, p.blockDimZ = 65),
        CHANGE(p.sharedMemBytes = 49152),
        CHANGE(p.sharedMemBytes = 49153),
        CHANGE(p.func = function("tiled"), p.sharedMemBytes = 40960),
        CHANGE(p.func = function("tiled"), p.sharedMemBytes = 40961),
        CHANGE(p.func = function("bounded"), p.blockDimY = 4),
        CHANGE(p.func = function("bounded"), p.blockDimX = 129),
        CHANGE(p.func = function("exact")),
        CHANGE(p.func = function("exact"), p.blockDimY = 2),
        CHANGE(p.func = function("exact"), p.blockDimX = 64),
        CHANGE(p.func = function("exact"), p.blockDimX = 1),
        CHANGE(p.func = function("clustered")),
        CHANGE(p.func = function("clustered"), p.gridDimX = 2),
        CHANGE(p.kernelParams = nullptr),
        CHANGE(p.func = function("bare"), p.kernelParams = nullptr)},
       [](auto& p) {
         SEE(launch_with(p));
         SEE(launch_extended(p));
         SEE(launch_cooperative(p));
         SEE(cuGraphAddKernelNode(made, g, nullptr, 0, &p));
       });
  auto p = kernel_params();
  EACH(int, allowed, 100, 100000) {
    cuFuncSetAttribute(k, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, allowed);
    RANGE(excess, 0, 1) {
      p.sharedMemBytes = allowed + excess;
      SEE(launch_with(p));
    }
  }
  SEE(cuCtxSynchronize());
}

CASE(launch_arguments) {
  set_up();
  load_kernels();
  static void* only_end[] = {CU_LAUNCH_PARAM_END};
  static void* no_size[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, pageable, CU_LAUNCH_PARAM_END};
  static void* no_buffer[] = {CU_LAUNCH_PARAM_BUFFER_SIZE, &buffer_size, CU_LAUNCH_PARAM_END};
  static void* unknown_key[] = {host(9), pageable, CU_LAUNCH_PARAM_END};
  static void* null_argument[] = {&d, nullptr, blob_argument};
  auto base = kernel_params();
  base.kernelParams = nullptr;
  EACH(CUfunction, kernel, k, function("bare")) {
    base.func = kernel;
    vary(base,
         {CHANGE(p.extra = buffer_of(0)), CHANGE(p.extra = buffer_of(8)),
          CHANGE(p.extra = buffer_of(39)), CHANGE(p.extra = buffer_of(41)),
          CHANGE(p.extra = buffer_of(4096)), CHANGE(p.extra = buffer_of(40)),
          CHANGE(p.extra = buffer_of(40), p.kernelParams = args), CHANGE(p.extra = only_end),
          CHANGE(p.extra = only_end, p.kernelParams = args), CHANGE(p.extra = no_size),
          CHANGE(p.extra = no_buffer), CHANGE(p.extra = unknown_key),
          CHANGE(p.kernelParams = null_argument)},
         [](auto& p) {
           SEE(launch_with(p));
           SEE(cuGraphAddKernelNode(made, g, nullptr, 0, &p));
         });
  }
  const CUlaunchConfig no_attributes{1, 1, 1, 32, 1, 1, 0, s, nullptr, 1};
  SEE(cuLaunchKernelEx(nullptr, k, args, nullptr));
  SEE(cuLaunchKernelEx(&no_attributes, k, args, nullptr));
  SEE(cuCtxSynchronize());
}

static CUlaunchAttribute attribute_of(int id, int first, unsigned second = 0, unsigned third = 0) {
  CUlaunchAttribute attribute{.id = raw{id}};
  attribute.value.clusterDim = {static_cast<unsigned>(first), second, third};
  return attribute;
}

CASE(launch_attributes) {
  set_up();
  load_kernels();
  auto p = kernel_params();
  EACH(int, id, 0, 2, 3, 5, 6, 8, 9, 10, 13, 14, 15, 16, 99) {
    EACH(int, value, 0, 1, -1, 101) { SEE(launch_extended(p, {attribute_of(id, value)})); }
  }
  EACH(int, id, 1, 4, 7, 11, 12) { SEE(launch_extended(p, {attribute_of(id, 0)})); }
  SEE(launch_extended(p, {attribute_of(8, 0), attribute_of(8, -1)}));
  p.gridDimX = 96;
  EACH(int, width, 0, 1, 3, 5, 8, 16) { SEE(launch_extended(p, {attribute_of(4, width, 1, 1)})); }
  cuFuncSetAttribute(k, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  EACH(int, width, 16, 32) { SEE(launch_extended(p, {attribute_of(4, width, 1, 1)})); }
  p.gridDimX = 4225;
  SEE(launch_extended(p, {attribute_of(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 1)}));
  p.gridDimX = 4;
  p.func = function("clustered");
  EACH(int, width, 2, 4) { SEE(launch_extended(p, {attribute_of(4, width, 1, 1)})); }
  CUevent untimed = new_event(CU_EVENT_DISABLE_TIMING);
  NAME(untimed);
  EACH(int, id, 7, 12) {
    EACH(CUevent, event, e, untimed) {
      CUlaunchAttribute attribute{.id = raw{id}};
      attribute.value.programmaticEvent.event = event;
      SEE(launch_extended(p, {attribute}));
    }
  }
  SEE(cuCtxSynchronize());
  cuStreamBeginCapture(s, GLOBAL);
  launch(k, s);
  SEE(launch_extended(p, {attribute_of(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 1)}));
  SEE(end_capture(s));
}

}  // namespace conformance::launches
