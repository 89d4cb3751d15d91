#include <cuda.h>
#include <unistd.h>

#include "mock_cuda/driver/abi/older_versions.hpp"
#include "unittests/fuzz/apis/cuda.hpp"

namespace gpumock::fuzz {
namespace {

namespace older = cuda::older;
namespace newest = cuda::newest;

void add_entry_points(Description& api) {
  const auto add = [&](const char* name, const char* twin, const Signature& signature) {
    api.entry_point(name, signature);
    api.variant("libcuda.so.1", twin, signature);
  };
#define MODELLED(name, body, purpose, risk, symbol, since, per_thread, ...) \
  add(#name, #symbol "_" #per_thread, SIGNATURE_OF(symbol));
#define ALIAS(symbol, function, ...) \
  api.variant("libcuda.so.1", #symbol, signature_of(std::decay_t<decltype(function)>{}));
#include "mock_cuda/driver/abi/entry_points.def"
}

constexpr CUmemPoolProps pool_properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                         .handleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                         .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};

constexpr CUmemAllocationProp physical_properties{
    pool_properties.allocType, pool_properties.handleTypes, pool_properties.location};
constexpr CUDA_ARRAY3D_DESCRIPTOR array_shape{
    4, 4, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_SURFACE_LDST};

Word home_context = 0;

void build_textures(World& world) {
  const CUDA_ARRAY3D_DESCRIPTOR& shape = array_shape;
  const CUDA_ARRAY_DESCRIPTOR row{16, 0, CU_AD_FORMAT_UNSIGNED_INT8, 4};
  world.call("cuArrayCreate", {out, &row});
  world.call("cuMipmappedArrayGetLevel",
             {out, world.call("cuMipmappedArrayCreate", {out, &shape, 2}), 1});
  const CUDA_RESOURCE_DESC resource{
      .res = {.array = {reinterpret_cast<CUarray>(world.call("cuArray3DCreate", {out, &shape}))}}};
  CUDA_TEXTURE_DESC sampling{};
  CUDA_RESOURCE_DESC answer{};
  const Word texture = world.call("cuTexObjectCreate", {out, &resource, &sampling});
  world.call("cuTexObjectGetResourceDesc", {&answer, texture});
  world.call("cuTexObjectGetTextureDesc", {&sampling, texture});
  world.call("cuSurfObjectGetResourceDesc",
             {&answer, world.call("cuSurfObjectCreate", {out, &resource})});
}

void build_shared_memory(World& world, Word pool, Word stream) {
  const CUmemAllocationProp& properties = physical_properties;
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  build_virtual_memory(world, "cu", &properties, &access);
  int file = -1;
  world.call("cuMemExportToShareableHandle",
             {&file, world.call("cuMemCreate", {out, mapped_bytes, &properties}),
              properties.requestedHandleTypes});
  world.call("cuMemImportFromShareableHandle", {out, file, properties.requestedHandleTypes});
  close(file);
  world.call("cuMemPoolExportToShareableHandle", {&file, pool, properties.requestedHandleTypes});
  world.call("cuMemPoolImportFromShareableHandle", {out, file, properties.requestedHandleTypes});
  close(file);
  CUmemPoolPtrExportData block;
  world.call("cuMemPoolExportPointer",
             {&block, world.call("cuMemAllocFromPoolAsync", {out, buffer_bytes, pool, stream})});
  CUipcEventHandle event;
  world.call("cuIpcGetEventHandle",
             {&event,
              world.call("cuEventCreate", {out, CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING})});
  const Word managed = world.call("cuMemAllocManaged", {out, buffer_bytes, CU_MEM_ATTACH_GLOBAL});
  const Word first = 0;
  world.call("cuMemDiscardBatchAsync", {&managed, &buffer_bytes, 1, 0, stream});
  for (const char* prefetch : {"cuMemPrefetchBatchAsync", "cuMemDiscardAndPrefetchBatchAsync"})
    world.call(prefetch, {&managed, &buffer_bytes, 1, &properties.location, &first, 1, 0, stream});
}

void build_in(World& world, Word context) {
  world.call("cuCtxSetCurrent", {context});
  world.call("cuStreamCreate", {out, CU_STREAM_DEFAULT});
  const Word stream = world.call("cuStreamCreate", {out, CU_STREAM_NON_BLOCKING});
  const Word memory = world.call("cuMemAlloc", {out, buffer_bytes});
  const Word pinned = world.call("cuMemAllocHost", {out, buffer_bytes});
  world.call("cuMemAllocManaged", {out, buffer_bytes, CU_MEM_ATTACH_GLOBAL});
  const Word pool = world.call("cuMemPoolCreate", {out, &pool_properties});
  world.call("cuMemAllocFromPoolAsync", {out, buffer_bytes, pool, stream});
  if (world.is_home) build_textures(world);
  if (world.is_home) build_shared_memory(world, pool, stream);
  const Word module = world.call("cuModuleLoadData", {out, ptx().bytes});
  const Word function = world.call("cuModuleGetFunction", {out, module, "scale"});

  const void* arguments[] = {&memory, &memory};
  const CUDA_KERNEL_NODE_PARAMS kernel{reinterpret_cast<CUfunction>(function), 1, 1, 1, 1, 1, 1, 0,
                                       const_cast<void**>(arguments)};
  const CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .srcDevice = memory,
                           .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                           .dstDevice = pinned,
                           .WidthInBytes = 8,
                           .Height = 1,
                           .Depth = 1};
  const CUDA_MEMSET_NODE_PARAMS fill{memory, 64, 1, 4, 4, 1};
  const Word graph = build_events_and_graphs(world, "cu", {&kernel, &copy, &fill, context});
  if (!world.is_home) return;

  CUstreamBatchMemOpParams write{.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, memory}};
  const CUDA_BATCH_MEM_OP_NODE_PARAMS batch{reinterpret_cast<CUcontext>(context), 1, &write};
  world.call("cuGraphAddBatchMemOpNode", {out, graph, 0, 0, &batch});
  world.call("cuGraphInstantiate", {out, graph});
  const Word library = world.call("cuLibraryLoadData", {out, ptx().bytes});
  world.call("cuLibraryGetKernel", {out, library, "scale"});
  world.call("cuLinkCreate", {0, 0, 0, out});
  world.call("cuUserObjectCreate", {out, 0, host_function(), 9, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC});
  world.offer(CU_STREAM_LEGACY);
  world.offer(CU_STREAM_PER_THREAD);
}

void build(World& world) {
  static bool uses_primary = false;
  world.call("cuInit");
  build_in(world, world.call("cuCtxCreate", {out, 0, 0, 1}));
  world.is_home = true;
  uses_primary = !uses_primary;
  // An earlier round may have left it work that can never end.
  if (uses_primary) world.attempt("cuDevicePrimaryCtxReset", {0});
  home_context = uses_primary ? world.call("cuDevicePrimaryCtxRetain", {out, 0})
                              : world.call("cuCtxCreate", {out, 0, 0, 0});
  build_in(world, home_context);
  while (world.attempt("cuCtxPopCurrent")) continue;
}

void release(World& world, const LiveObject& object) {
  release_stream_object(world, "cu", object);
  if (matches("CUtexObject|CUsurfObject", object.kind)) {
    // These need a current context, and their own may outlast the round.
    Word context = 0;
    world.attempt("cuCtxCreate", {&context});
    destroy(world, object,
            {{"CUtexObject", "cuTexObjectDestroy"}, {"CUsurfObject", "cuSurfObjectDestroy"}});
    world.attempt("cuCtxDestroy", {context});
  }
  destroy(world, object,
          {{"CUcontext", "cuCtxDestroy"},
           {"CUmodule", "cuModuleUnload"},
           {"CUarray", "cuArrayDestroy"},
           {"CUmipmappedArray", "cuMipmappedArrayDestroy"},
           {"CUlibrary", "cuLibraryUnload"},
           {"CUlinkState", "cuLinkDestroy"},
           {"pinned memory", "cuMemFreeHost"},
           {"registered memory", "cuMemHostUnregister"},
           {"device memory|managed memory|stream-ordered memory|graph memory", "cuMemFree"}});
  if (!matches("CUcontext", object.kind)) return;
  for (const int device : {0, 1}) {
    while (world.attempt("cuDevicePrimaryCtxRelease", {device})) continue;
  }
}

template <typename Parameters>
Parameters kernel_node(Draw& draw) {
  Parameters kernel{
      draw.any<CUfunction>(), launch_dimension(draw), 1, 1, launch_dimension(draw), 1, 1};
  kernel.kernelParams = reinterpret_cast<void**>(kernel_parameters(draw));
  return kernel;
}

template <typename Parameters>
Parameters box_copy(Draw& draw) {
  Parameters copy{};
  copy.srcMemoryType = draw.one_in(4) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED;
  copy.dstMemoryType = draw.one_in(4) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED;
  copy.srcHost = draw.any<void*>();
  copy.dstHost = draw.any<void*>();
  copy.srcDevice = draw.address();
  copy.dstDevice = draw.address();
  copy.WidthInBytes = draw.mostly(8);
  copy.Height = draw.one_in(2) ? 1 : draw.mostly(2);
  if constexpr (requires { copy.Depth; }) copy.Depth = draw.one_in(2) ? 1 : draw.mostly(2);
  if constexpr (requires { copy.srcContext; })
    copy.srcContext = copy.dstContext = draw.any<CUcontext>();
  return copy;
}

template <typename Parameters>
Parameters allocation_node(Draw& draw) {
  return {.poolProps = pool_properties, .bytesize = draw.mostly(buffer_bytes)};
}

template <typename Parameters>
Parameters batch_node(Draw& draw) {
  return {draw.any<CUcontext>(), 1, draw.any<CUstreamBatchMemOpParams*>()};
}

CUgraphNodeParams any_node(Draw& draw) {
  CUgraphNodeParams node{static_cast<CUgraphNodeType>(draw.below(14))};
  switch (node.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      node.kernel = kernel_node<CUDA_KERNEL_NODE_PARAMS_v3>(draw);
      break;
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      node.memcpy = {.copyCtx = draw.any<CUcontext>(), .copyParams = draw.any<CUDA_MEMCPY3D>()};
      break;
    case CU_GRAPH_NODE_TYPE_MEMSET:
      node.memset = fill_2d<CUDA_MEMSET_NODE_PARAMS_v2>(draw);
      break;
    case CU_GRAPH_NODE_TYPE_HOST:
      node.host = {host_function()};
      break;
    case CU_GRAPH_NODE_TYPE_GRAPH:
      node.graph = {draw.any<CUgraph>(),
                    static_cast<CUgraphChildGraphNodeOwnership>(draw.below(2))};
      break;
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      node.alloc = allocation_node<CUDA_MEM_ALLOC_NODE_PARAMS_v2>(draw);
      break;
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      node.free = {draw.address()};
      break;
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      node.memOp = batch_node<CUDA_BATCH_MEM_OP_NODE_PARAMS_v2>(draw);
      break;
    default:
      node.eventWait = {draw.any<CUevent>()};
  }
  return node;
}

Word packed_arguments(Draw& draw) {
  if (!draw.one_in(6)) return 0;
  return draw.array({CU_LAUNCH_PARAM_BUFFER_POINTER, draw.array({draw.address()}),
                     CU_LAUNCH_PARAM_BUFFER_SIZE, draw.array({draw.mostly(12)})});
}

void describe_records(Description& api) {
  api.records(kernel_node<CUDA_KERNEL_NODE_PARAMS>);
  api.records(kernel_node<CUDA_KERNEL_NODE_PARAMS_v1>);
  api.records(box_copy<CUDA_MEMCPY2D>);
  api.records(box_copy<CUDA_MEMCPY3D>);
  api.records(box_copy<CUDA_MEMCPY3D_PEER>);
  api.records(fill_2d<CUDA_MEMSET_NODE_PARAMS>);
  api.records(host_node<CUDA_HOST_NODE_PARAMS>);
  api.records(allocation_node<CUDA_MEM_ALLOC_NODE_PARAMS>);
  api.records(batch_node<CUDA_BATCH_MEM_OP_NODE_PARAMS>);
  api.records(any_node, sizeof(Word));
  api.records(location<CUmemLocation>);
  api.records(launch_attribute<CUlaunchAttribute>);
  api.records(+[](Draw&) { return pool_properties; });
  api.records(+[](Draw&) { return CUDA_ARRAY_DESCRIPTOR{16, 0, CU_AD_FORMAT_UNSIGNED_INT8, 4}; });
  api.records(+[](Draw&) { return array_shape; });
  api.records(
      +[](Draw& draw) { return CUDA_RESOURCE_DESC{.res = {.array = {draw.any<CUarray>()}}}; });
  api.records(+[](Draw&) { return CUDA_TEXTURE_DESC{}; });
  api.records(+[](Draw&) {
    return CUDA_RESOURCE_VIEW_DESC{
        .format = CU_RES_VIEW_FORMAT_FLOAT_1X32, .width = 4, .height = 4};
  });
  api.records(+[](Draw&) { return physical_properties; });
  api.records(+[](Draw&) { return CUgraphEdgeData{}; });
  api.records(+[](Draw&) { return CUctxCreateParams{}; });
  api.records(+[](Draw&) { return CUlaunchAttributeValue{}; });
  api.records(+[](Draw&) { return CUmemcpyAttributes{CU_MEMCPY_SRC_ACCESS_ORDER_STREAM}; });
  api.records(+[](Draw& draw) {
    return CUmemAccessDesc{draw.any<CUmemLocation>(), CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  });
  api.records(+[](Draw& draw) {
    return CUDA_GRAPH_INSTANTIATE_PARAMS{draw.below(4), draw.any<CUstream>()};
  });
  api.records(+[](Draw& draw) {
    return CUlaunchConfig{1,
                          1,
                          1,
                          launch_dimension(draw),
                          1,
                          1,
                          0,
                          draw.any<CUstream>(),
                          draw.any<CUlaunchAttribute*>(),
                          static_cast<unsigned>(draw.below(3))};
  });
  api.records(+[](Draw& draw) {
    // A wait that nothing ends holds up all that follows.
    const auto type =
        draw.one_in(16) ? CU_STREAM_MEM_OP_WAIT_VALUE_64 : CU_STREAM_MEM_OP_WRITE_VALUE_32;
    return CUstreamBatchMemOpParams{.waitValue = {type, draw.address(), {draw.number()}}};
  });
  api.records(+[](Draw& draw) {
    return CUDA_MEMCPY3D_BATCH_OP{{CU_MEMCPY_OPERAND_TYPE_POINTER, {{draw.address()}}},
                                  {CU_MEMCPY_OPERAND_TYPE_POINTER, {{draw.address()}}},
                                  extent<CUextent3D>(draw),
                                  CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
  });
}

void describe(Description& api) {
  add_entry_points(api);
  describe_cuda(api);
  describe_records(api);
  describe_virtual_memory(api);
  // Also the type of some flags.
  api.values<CUdeviceptr>(
      [](Draw& draw) { return draw.one_in(12) ? draw.size() : draw.address(); });
  api.parameters<CUdeviceptr>("cuGraphInstantiate", mostly_one_of<0, 1>);
  api.parameters<CUdeviceptr>("cuMemcpy3DBatchAsync*", mostly_one_of<0>);
  api.parameter("cuLaunchKernel*", -1, packed_arguments);
  api.parameter("cuModuleLoadData*|cuModuleLoadFatBinary", 1, ptx_image);
  api.parameter("cuLinkAddData", 2, ptx_image);
  api.parameter("cuLinkAddData", 3, [](Draw& draw) { return draw.mostly(ptx().size + 1); });
  api.parameter("cuLinkAdd*", 1, mostly_one_of<CU_JIT_INPUT_PTX>);
  api.parameters<const char*>("cuModuleLoad|cuLinkAddFile", [](Draw& draw) {
    return draw.one_in(4) ? word_of(draw.any<const char*>()) : draw.text(FUZZ_PTX);
  });
  // The linker keeps the values of its options, and writes to them later.
  api.parameter("cuLinkCreate", 2, [](Draw& draw) {
    static Word lasting_values[64];
    return draw.one_in(8) ? 0 : word_of(&lasting_values);
  });
  api.parameter("cuLinkCreate", 0, [](Draw& draw) { return draw.below(3); });
  api.parameter("cuGetProcAddress", 2, mostly_one_of<12000, 13000>);
  api.parameter("cuMemAllocPitch", -1, mostly_one_of<4, 16>);
  api.scene("cuCtxCreate cuStreamCreate cuMemAlloc *Async cuCtx*Event cuCtxDestroy");
  api.scene(
      "cuModuleLoad* cuModuleGetFunction cuLaunchKernel cuModuleGetGlobal *Async cuModuleUnload");
  api.scene("cuLinkCreate cuLinkAdd* cuLinkComplete cuLinkAdd*|cuLinkComplete cuLinkDestroy");
  api.scene("cuFuncSetBlockShape cuParamSetSize cuParamSet[ifv] cuLaunch|cuLaunchGrid*");
  api.scene("cuCtxEnablePeerAccess cuMemcpyPeer* cuCtxDisablePeerAccess");
  api.parameter("cuParamSetSize", 1, mostly_one_of<12>);
  api.on_round(build);
  api.on_thread([](World& world) { world.attempt("cuCtxSetCurrent", {home_context}); });
  api.on_leftover(release);
}

const Registration registration("cuda", describe);

}  // namespace
}  // namespace gpumock::fuzz
