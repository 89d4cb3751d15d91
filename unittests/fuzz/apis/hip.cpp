#include "mock_hip/abi/declarations.hpp"
#include "unittests/fuzz/apis/stream_apis.hpp"

namespace gpumock::fuzz {

template <>
inline constexpr bool is_opaque<hipArray> = true;
template <>
inline constexpr bool is_opaque<hipMipmappedArray> = true;

namespace {

void add_entry_points(Description& api) {
  const auto add = [&](const char* name, const char* twin, const Signature& signature) {
    api.entry_point(name, signature);
    api.variant("libamdhip64.so.6", twin, signature);
  };
#define MODELLED(name, body, purpose, risk, node, arity, gate, signature) \
  add(#name, #name "_spt", signature_of(std::add_pointer_t<signature>{}));
#include "mock_hip/abi/entry_points.def"
}

const File& code_object() {
  static const File file(FUZZ_HIP_BUNDLE);
  return file;
}

// Only their addresses matter.
char* kernel_stub() { return const_cast<char*>(code_object().bytes) + 1; }
char* variable_shadow() { return const_cast<char*>(code_object().bytes) + 2; }

// What the compiler puts around an offload bundle: its magic and version, and its address.
constexpr Word wrapper_header = 0x1'4849'5046;

constexpr hipMemPoolProps pool_properties{
    hipMemAllocationTypePinned, {}, {hipMemLocationTypeDevice, 0}};

void build_on(World& world, int device) {
  world.call("hipSetDevice", {device});
  world.call("hipDevicePrimaryCtxRetain", {out, device});
  world.call("hipStreamCreate", {out});
  const Word stream = world.call("hipStreamCreateWithFlags", {out, hipStreamNonBlocking});
  auto* memory = reinterpret_cast<void*>(world.call("hipMalloc", {out, buffer_bytes}));
  auto* pinned = reinterpret_cast<void*>(world.call("hipHostMalloc", {out, buffer_bytes}));
  world.call("hipMallocManaged", {out, buffer_bytes, hipMemAttachGlobal});
  const Word pool = world.call("hipMemPoolCreate", {out, &pool_properties});
  world.call("hipMallocFromPoolAsync", {out, buffer_bytes, pool, stream});
  build_runtime_textures<hipChannelFormatDesc, hipResourceDesc, hipTextureDesc>(world, "hip");
  const hipMemAllocationProp properties{.location = pool_properties.location,
                                        .type = hipMemAllocationTypePinned};
  const hipMemAccessDesc access{properties.location, hipMemAccessFlagsProtReadWrite};
  build_virtual_memory(world, "hip", &properties, &access);
  const Word module = world.call("hipModuleLoadData", {out, code_object().bytes});
  world.call("hipModuleGetFunction", {out, module, "scale"});

  void* arguments[] = {&memory, &memory};
  const hipKernelNodeParams kernel{.func = kernel_stub(), .kernelParams = arguments};
  const hipMemcpy3DParms copy{.srcPtr = {memory, 16, 16, 2},
                              .dstPtr = {pinned, 16, 16, 2},
                              .extent = {8, 1, 1},
                              .kind = hipMemcpyDefault};
  const hipMemsetParams fill{memory, 4, 1, 64, 1, 4};
  const Word graph = build_events_and_graphs(world, "hip", {&kernel, &copy, &fill});
  if (!world.is_home) return;
  world.call("hipGraphInstantiate", {out, graph});
  world.call("hipUserObjectCreate", {out, 0, host_function(), 9, 1});
  world.offer(hipStream_t{});
  world.offer(hipStreamPerThread);
}

void build(World& world) {
  static Word binary = 0;
  world.attempt("__hipUnregisterFatBinary", {binary});
  const Word wrapper[] = {wrapper_header, word_of(code_object().bytes)};
  binary = world.call("__hipRegisterFatBinary", {&wrapper});
  world.call("__hipRegisterFunction", {binary, kernel_stub(), 0, "scale"});
  world.call("__hipRegisterVar", {binary, variable_shadow(), "counter"});
  build_on(world, 1);
  world.is_home = true;
  build_on(world, 0);
}

void release(World& world, const LiveObject& object) {
  release_stream_object(world, "hip", object);
  if (Word program = object.handle; matches("hiprtcProgram", object.kind))
    world.attempt("hiprtcDestroyProgram", {&program});
  destroy(world, object,
          {{"hipModule_t", "hipModuleUnload"},
           {"hipArray_t", "hipFreeArray"},
           {"hipMipmappedArray_t", "hipFreeMipmappedArray"},
           {"hipTextureObject_t", "hipDestroyTextureObject"},
           {"hipSurfaceObject_t", "hipDestroySurfaceObject"},
           {"hiprtcLinkState", "hiprtcLinkDestroy"},
           {"pinned memory", "hipHostFree"},
           {"registered memory", "hipHostUnregister"},
           {"device memory|managed memory|stream-ordered memory|graph memory", "hipFree"}});
}

Word function(Draw& draw) {
  return draw.one_in(6) ? word_of(draw.any<hipFunction_t>()) : word_of(kernel_stub());
}

void describe_records(Description& api) {
  api.records(dimensions<dim3>, sizeof(dim3));
  api.records(extent<hipExtent>);
  describe_runtime_textures<hipChannelFormatDesc, hipResourceDesc, hipTextureDesc>(api);
  api.records(+[](Draw&) { return HIP_ARRAY_DESCRIPTOR{16, 0, HIP_AD_FORMAT_UNSIGNED_INT8, 4}; });
  api.records(+[](Draw&) { return HIP_ARRAY3D_DESCRIPTOR{4, 4, 0, HIP_AD_FORMAT_FLOAT, 1}; });
  api.records(+[](Draw&) {
    return hipMemAllocationProp{.location = pool_properties.location,
                                .type = hipMemAllocationTypePinned};
  });
  api.records(pitched_pointer<hipPitchedPtr>);
  api.records(copy_3d<hipMemcpy3DParms>);
  api.records(fill_2d<hipMemsetParams>);
  api.records(host_node<hipHostNodeParams>);
  api.records(+[](Draw&) { return pool_properties; });
  api.records(+[](Draw& draw) {
    return hipGraphInstantiateParams{nullptr, draw.below(4), 0, draw.any<hipStream_t>()};
  });
  api.records(+[](Draw& draw) {
    return hipKernelNodeParams{draw.any<dim3>(), nullptr, reinterpret_cast<void*>(function(draw)),
                               draw.any<dim3>(), reinterpret_cast<void**>(kernel_parameters(draw))};
  });
}

void describe_registration(Description& api) {
  api.parameter("__hipRegisterFatBinary", 0, [](Draw& draw) {
    return draw.array({draw.mostly(wrapper_header), code_object().bytes});
  });
  api.parameter("__hipRegisterFunction|__hipRegister*Var|__hipUnregisterFatBinary", 0,
                [](Draw& draw) { return draw.returned_pointer(); });
  // A managed variable's own address is kept, so it must last.
  api.parameter("__hipRegisterManagedVar", 1, [](Draw& draw) { return draw.host() & ~Word{7}; });
  api.slow("__hipRegisterFatBinary|hiprtcCompileProgram|hiprtcLink*");
  api.disruptive("__hipUnregisterFatBinary|__hipRegisterFatBinary");
  api.scene(
      "__hipRegisterFatBinary __hipRegisterManagedVar *Symbol*|*Async __hipUnregisterFatBinary");
  api.scene("__hipPushCallConfiguration __hipPopCallConfiguration");
}

void describe(Description& api) {
  add_entry_points(api);
  describe_stream_api(api);
  describe_records(api);
  describe_virtual_memory(api);
  describe_registration(api);
  api.texts({FUZZ_HIP_BUNDLE});
  api.values<hipMemcpyKind>([](Draw& draw) -> Word { return draw.one_in(2) ? 4 : draw.number(); });
  api.values<const hipGraphEdgeData*>(
      [](Draw& draw) { return draw.one_in(8) ? draw.array({}) : 0; });
  api.parameters<const void*>("*Symbol*", [](Draw& draw) {
    return draw.one_in(2) ? word_of(variable_shadow()) : word_of(draw.any<void*>());
  });
  api.parameters<const void*>("*Launch*|hipFunc*|hipOccupancy*|hipGetFuncBySymbol", function);
  api.parameter("hipModuleLoadData*", 1, [](Draw& draw) {
    return draw.one_in(4) ? draw.host() : word_of(code_object().bytes);
  });
  const Maker packed_arguments = [](Draw& draw) -> Word {
    if (!draw.one_in(6)) return 0;
    return draw.array({HIP_LAUNCH_PARAM_BUFFER_POINTER, draw.array({draw.address()}),
                       HIP_LAUNCH_PARAM_BUFFER_SIZE, draw.array({draw.mostly(12)}),
                       HIP_LAUNCH_PARAM_END});
  };
  api.parameter("hipModuleLaunchKernel|hipExtModuleLaunchKernel", 10, packed_arguments);
  api.parameter("hipStreamBeginCaptureToGraph", 2, [](Draw& draw) {
    return draw.one_in(2) ? 0 : word_of(draw.any<const hipGraphNode_t*>());
  });
  api.parameter("hipGetProcAddress", 2, mostly_one_of<500, 602>);
  api.parameter("hipMemAllocPitch", -1, mostly_one_of<4, 16>);
  api.scene(
      "hipModuleLoad* hipModuleGetFunction hipModuleLaunchKernel hipModuleGetGlobal *Async "
      "hipModuleUnload");
  api.scene("hipDeviceEnablePeerAccess hipMemcpyPeer* hipDeviceDisablePeerAccess");
  // The own streams of threads that ended during a capture.
  api.stranded("hipStream_t");
  api.on_round(build);
  api.on_thread([](World& world) { world.attempt("hipSetDevice", {0}); });
  api.on_leftover(release);
}

const Registration registration("hip", describe);

}  // namespace
}  // namespace gpumock::fuzz
