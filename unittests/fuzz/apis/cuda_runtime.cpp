#include <dlfcn.h>

#include "mock_cuda/runtime/abi/declarations.hpp"
#include "test_locations.hpp"
#include "unittests/fuzz/apis/cuda.hpp"

namespace gpumock::fuzz {
namespace {

void add_entry_points(Description& api) {
  const auto add = [&](const char* name, const char* twin, const Signature& signature) {
    api.entry_point(name, signature);
    api.variant("libcudart.so.13", twin, signature);
  };
#define MODELLED(name, body, purpose, risk, per_thread, ...) \
  add(#name, #name "_" #per_thread, SIGNATURE_OF(name));
#include "mock_cuda/runtime/abi/entry_points.def"
}

// Only their addresses matter.
char* kernel_stub() { return const_cast<char*>(ptx().bytes) + 1; }
char* variable_shadow() { return const_cast<char*>(ptx().bytes) + 2; }

// As the code that nvcc generates does before main(). Those calls trust their arguments.
void register_device_code() {
  void* library = dlopen(GPUMOCK_TEST_FAKES_DIR "/libcudart.so.13", RTLD_NOW);
#define STUB(name) reinterpret_cast<decltype(&name)>(dlsym(library, #name))
  void** binary = STUB(__cudaRegisterFatBinary)(const_cast<char*>(ptx().bytes));
  STUB(__cudaRegisterFunction)(binary, kernel_stub(), {}, "scale", -1, {}, {}, {}, {}, {});
  STUB(__cudaRegisterVar)(binary, variable_shadow(), {}, "counter", 0, 256, 0, 0);
}

constexpr cudaMemPoolProps pool_properties{.allocType = cudaMemAllocationTypePinned,
                                           .location = {cudaMemLocationTypeDevice, 0}};

void build_on(World& world, int device) {
  world.call("cudaSetDevice", {device});
  world.call("cudaStreamCreate", {out});
  const Word stream = world.call("cudaStreamCreateWithFlags", {out, cudaStreamNonBlocking});
  auto* memory = reinterpret_cast<void*>(world.call("cudaMalloc", {out, buffer_bytes}));
  auto* pinned = reinterpret_cast<void*>(world.call("cudaMallocHost", {out, buffer_bytes}));
  world.call("cudaMallocManaged", {out, buffer_bytes, cudaMemAttachGlobal});
  const Word pool = world.call("cudaMemPoolCreate", {out, &pool_properties});
  world.call("cudaMallocFromPoolAsync", {out, buffer_bytes, pool, stream});
  build_runtime_textures<cudaChannelFormatDesc, cudaResourceDesc, cudaTextureDesc>(world, "cuda");
  cudaIpcEventHandle_t event;
  world.call("cudaIpcGetEventHandle",
             {&event, world.call("cudaEventCreateWithFlags",
                                 {out, cudaEventInterprocess | cudaEventDisableTiming})});
  const Word managed = world.call("cudaMallocManaged", {out, buffer_bytes, cudaMemAttachGlobal});
  const Word first = 0;
  for (const char* prefetch : {"cudaMemPrefetchBatchAsync", "cudaMemDiscardAndPrefetchBatchAsync"})
    world.call(prefetch,
               {&managed, &buffer_bytes, 1, &pool_properties.location, &first, 1, 0, stream});

  const Word library = world.call("cudaLibraryLoadData", {out, ptx().bytes});
  auto* function =
      reinterpret_cast<void*>(world.call("cudaLibraryGetKernel", {out, library, "scale"}));
  // The registered kernel outlasts the rounds, and so would a shape that no launch has.
  for (const auto attribute :
       {cudaFuncAttributeRequiredClusterWidth, cudaFuncAttributeRequiredClusterHeight,
        cudaFuncAttributeRequiredClusterDepth}) {
    world.attempt("cudaFuncSetAttribute", {kernel_stub(), attribute, 0});
  }

  void* arguments[] = {&memory, &memory};
  const cudaKernelNodeParams kernel{function, {}, {}, 0, arguments};
  const cudaMemcpy3DParms copy{.srcPtr = {memory, 16, 16, 2},
                               .dstPtr = {pinned, 16, 16, 2},
                               .extent = {8, 1, 1},
                               .kind = cudaMemcpyDefault};
  const cudaMemsetParams fill{memory, 64, 1, 4, 4, 1};
  const Word graph = build_events_and_graphs(world, "cuda", {&kernel, &copy, &fill});
  if (!world.is_home) return;

  world.call("cudaGraphInstantiate", {out, graph});
  world.call("cudaUserObjectCreate", {out, 0, host_function(), 9, cudaUserObjectNoDestructorSync});
  world.offer(cudaStreamLegacy);
  world.offer(cudaStreamPerThread);
}

void build(World& world) {
  // It is the only cure for a failed command.
  for (const int device : {0, 1}) {
    world.attempt("cudaSetDevice", {device});
    if (!world.attempt("cudaDeviceSynchronize")) world.call("cudaDeviceReset");
  }
  build_on(world, 1);
  world.is_home = true;
  build_on(world, 0);
}

void release(World& world, const LiveObject& object) {
  release_stream_object(world, "cuda", object);
  destroy(world, object,
          {{"CUlibrary", "cudaLibraryUnload"},
           {"CUarray", "cudaFreeArray"},
           {"CUmipmappedArray", "cudaFreeMipmappedArray"},
           {"CUtexObject", "cudaDestroyTextureObject"},
           {"CUsurfObject", "cudaDestroySurfaceObject"},
           {"pinned memory", "cudaFreeHost"},
           {"registered memory", "cudaHostUnregister"},
           {"device memory|managed memory|stream-ordered memory|graph memory", "cudaFree"}});
  if (!matches("CUtexObject|CUsurfObject", object.kind) || object.has_ended()) return;
  // After a kernel has failed, only this ends them.
  for (const int device : {0, 1}) {
    world.attempt("cudaSetDevice", {device});
    world.attempt("cudaDeviceReset");
  }
}

Word function(Draw& draw) {
  return draw.one_in(3) ? word_of(draw.any<cudaKernel_t>()) : word_of(kernel_stub());
}

template <typename Parameters>
Parameters kernel_node(Draw& draw) {
  return {reinterpret_cast<void*>(function(draw)), draw.any<dim3>(), draw.any<dim3>(), 0,
          reinterpret_cast<void**>(kernel_parameters(draw))};
}

cudaGraphNodeParams any_node(Draw& draw) {
  cudaGraphNodeParams node{static_cast<cudaGraphNodeType>(draw.below(14))};
  switch (node.type) {
    case cudaGraphNodeTypeKernel:
      node.kernel = kernel_node<cudaKernelNodeParamsV2>(draw);
      break;
    case cudaGraphNodeTypeMemcpy:
      node.memcpy = {.copyParams = draw.any<cudaMemcpy3DParms>()};
      break;
    case cudaGraphNodeTypeMemset:
      node.memset = fill_2d<cudaMemsetParamsV2>(draw);
      break;
    case cudaGraphNodeTypeHost:
      node.host = {host_function()};
      break;
    case cudaGraphNodeTypeGraph:
      node.graph = {draw.any<cudaGraph_t>(),
                    static_cast<cudaGraphChildGraphNodeOwnership>(draw.below(2))};
      break;
    case cudaGraphNodeTypeMemAlloc:
      node.alloc = {.poolProps = pool_properties, .bytesize = draw.mostly(buffer_bytes)};
      break;
    case cudaGraphNodeTypeMemFree:
      node.free = {draw.any<void*>()};
      break;
    default:
      node.eventWait = {draw.any<cudaEvent_t>()};
  }
  return node;
}

void describe_records(Description& api) {
  api.records(dimensions<dim3>, sizeof(dim3));
  api.records(extent<cudaExtent>);
  api.records(pitched_pointer<cudaPitchedPtr>);
  api.records(copy_3d<cudaMemcpy3DParms>);
  api.records(copy_3d<cudaMemcpy3DPeerParms>);
  api.records(fill_2d<cudaMemsetParams>);
  api.records(host_node<cudaHostNodeParams>);
  api.records(kernel_node<cudaKernelNodeParams>);
  api.records(any_node, sizeof(Word));
  api.records(location<cudaMemLocation>);
  api.records(launch_attribute<cudaLaunchAttribute>);
  api.records(+[](Draw&) { return pool_properties; });
  api.records(+[](Draw&) { return cudaGraphEdgeData{}; });
  api.records(+[](Draw&) { return cudaLaunchAttributeValue{}; });
  api.records(+[](Draw&) { return cudaMemcpyAttributes{cudaMemcpySrcAccessOrderStream}; });
  api.records(+[](Draw& draw) {
    return cudaMemAllocNodeParams{.poolProps = pool_properties,
                                  .bytesize = draw.mostly(buffer_bytes)};
  });
  api.records(+[](Draw& draw) {
    return cudaMemAccessDesc{draw.any<cudaMemLocation>(), cudaMemAccessFlagsProtReadWrite};
  });
  api.records(+[](Draw& draw) {
    return cudaGraphInstantiateParams{draw.below(4), draw.any<cudaStream_t>()};
  });
  api.records(+[](Draw& draw) {
    return cudaLaunchConfig_t{draw.any<dim3>(),
                              draw.any<dim3>(),
                              0,
                              draw.any<cudaStream_t>(),
                              draw.any<cudaLaunchAttribute*>(),
                              static_cast<unsigned>(draw.below(3))};
  });
  api.records(+[](Draw& draw) {
    return cudaMemcpy3DBatchOp{{cudaMemcpyOperandTypePointer, {{draw.any<void*>()}}},
                               {cudaMemcpyOperandTypePointer, {{draw.any<void*>()}}},
                               draw.any<cudaExtent>(),
                               cudaMemcpySrcAccessOrderStream};
  });
}

void describe(Description& api) {
  add_entry_points(api);
  register_device_code();
  describe_cuda(api);
  describe_records(api);
  describe_runtime_textures<cudaChannelFormatDesc, cudaResourceDesc, cudaTextureDesc>(api);
  api.values<cudaMemcpyKind>([](Draw& draw) -> Word { return draw.one_in(2) ? 4 : draw.number(); });
  api.parameters<const void*>("*Symbol*", [](Draw& draw) {
    return draw.one_in(2) ? word_of(variable_shadow()) : word_of(draw.any<void*>());
  });
  api.parameters<const void*>(
      "cudaLaunch*|cudaFunc*|cudaOccupancy*|cudaGetKernel|cudaGetFuncBySymbol", function);
  api.parameter("cudaGetDriverEntryPointByVersion*", 2, mostly_one_of<12000, 13000>);
  api.disruptive("cudaSetValidDevices");
  api.scene("cudaDeviceEnablePeerAccess cudaMemcpyPeer* cudaDeviceDisablePeerAccess");
  api.lasting("CUcontext");
  api.on_round(build);
  api.on_thread([](World& world) { world.attempt("cudaSetDevice", {0}); });
  api.on_leftover(release);
}

const Registration registration("cudart", describe);

}  // namespace
}  // namespace gpumock::fuzz
