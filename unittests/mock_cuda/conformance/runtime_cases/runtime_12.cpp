// What libcudart.so.12 has or answers otherwise than libcudart.so.13. With no header of CUDA 12,
// the arguments' types make each signature.
#include <dlfcn.h>

#include <algorithm>

#include "runtime_cases/fixture.hpp"

namespace conformance::runtime_12 {

template <class Result = cudaError_t, class... Arguments>
Result call(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libcudart.so.12", RTLD_NOW | RTLD_LOCAL);
  if (!library) skip("there is no libcudart.so.12");
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library, name))(arguments...);
}

constexpr size_t none = 0;
constexpr size_t one = 1;
constexpr unsigned filler = 0x5a5a5a5a;

static void start() {
  call("cudaFree", nullptr);
  set_up();
}

CASE(cuda_12_device_properties) {
  char name[64]{};
  cuInit(0);
  cuDeviceGetName(name, sizeof name, 0);
  if (std::string(name) != "NVIDIA H200") skip("it was recorded on an H200");
  // The name and the UUID come first. The PCI address differs between machines.
  constexpr size_t first_number = 288;
  constexpr size_t pci_address = 584;
  for (const char* function : {"cudaGetDeviceProperties_v2", "cudaGetDeviceProperties"}) {
    const Label label(function);
    std::vector<unsigned> words(300, filler);
    SEE(call(function, words.data(), 0));
    SEE(reinterpret_cast<const char*>(words.data()));
    std::fill_n(&words[pci_address / 4], 3, 0);
    for (size_t offset = first_number; offset < 832; offset += 32) {
      std::string line;
      for (size_t i = offset / 4; i < offset / 4 + 8; ++i)
        line += words[i] == filler ? " -" : " " + show(words[i]);
      say("at " + show(offset), line.substr(1));
    }
    SEE(std::count(words.begin() + 832 / 4, words.end(), filler));
    SEE(call(function, words.data(), 9));
    SEE(call(function, nullptr, 0));
  }
}

CASE(cuda_12_memory) {
  start();
  SEE(call("cudaRuntimeGetVersion", out.as<int>()));
  std::vector<unsigned> words(32, filler);
  SEE(call("cudaPointerGetAttributes", words.data(), d));
  SEE(show(words[0]) + " " + show(words[1]) + " " +
      show(std::count(words.begin(), words.end(), filler)));
  SEE(call("cudaPointerGetAttributes", nullptr, d));

  const CUdeviceptr memory = new_managed();
  const auto range = [&](cudaMemRangeAttribute which) {
    return call("cudaMemRangeGetAttribute", out.as<int>(), sizeof(int), which, memory, usual_size);
  };
  EACH(int, device, 0, -1, -2, 9) {
    SEE(call("cudaMemAdvise", memory, usual_size, cudaMemAdviseSetPreferredLocation, device));
    SEE(range(cudaMemRangeAttributePreferredLocation));
    SEE(call("cudaMemAdvise", memory, usual_size, cudaMemAdviseSetReadMostly, device));
    SEE(call("cudaMemPrefetchAsync", memory, usual_size, device, s));
    cuStreamSynchronize(s);
    SEE(range(cudaMemRangeAttributeLastPrefetchLocation));
  }
  SEE(call("cudaMemAdvise_v2", memory, usual_size, cudaMemAdviseSetPreferredLocation, device_0));
  SEE(range(cudaMemRangeAttributePreferredLocation));
  SEE(call("cudaMemPrefetchAsync_v2", memory, usual_size, device_0, 0U, s));

  cuMemsetD32(d2, 7, 1);
  size_t size = 4, first = 0;
  cudaMemcpyAttributes attributes{cudaMemcpySrcAccessOrderStream};
  SEE(call("cudaMemcpyBatchAsync", &d, &d2, &size, one, &attributes, &first, one, out.as<long>(),
           s));
  SEE(word(d));
  cudaMemcpy3DBatchOp copy{.extent = {4, 1, 1}, .srcAccessOrder = cudaMemcpySrcAccessOrderStream};
  copy.src = {cudaMemcpyOperandTypePointer, {.ptr = {host(d2)}}};
  copy.dst = {cudaMemcpyOperandTypePointer, {.ptr = {host(d) + 4}}};
  SEE(call("cudaMemcpy3DBatchAsync", one, &copy, out.as<long>(), 0ULL, s));
  SEE(word(d + 4));
}

CASE(cuda_12_graphs) {
  start();
  cudaGraphNode_t first = nullptr, second = nullptr, from = nullptr, to = nullptr;
  cudaGraphNodeParams empty{cudaGraphNodeTypeEmpty};
  SEE(call("cudaGraphAddNode", &first, g, nullptr, none, &empty));
  SEE(call("cudaGraphAddNode_v2", &second, g, &first, nullptr, one, &empty));
  NAME(first);
  NAME(second);
  size_t count = 1;
  cudaGraphEdgeData edge{};
  SEE(call("cudaGraphGetEdges", g, &from, &to, &count));
  SEE(show(from) + " " + show(to));
  SEE(call("cudaGraphGetEdges_v2", g, &from, &to, &edge, &count));
  SEE(call("cudaGraphNodeGetDependencies", second, out.as<cudaGraphNode_t>(), &count));
  SEE(call("cudaGraphNodeGetDependencies_v2", second, out.as<cudaGraphNode_t>(), &edge, &count));
  SEE(call("cudaGraphNodeGetDependentNodes", first, out.as<cudaGraphNode_t>(), &count));
  SEE(call("cudaGraphNodeGetDependentNodes_v2", first, out.as<cudaGraphNode_t>(), &edge, &count));
  SEE(call("cudaGraphRemoveDependencies", g, &first, &second, one));
  SEE(shape(g));
  SEE(call("cudaGraphAddDependencies", g, &second, &first, one));
  SEE(shape(g));
  SEE(call("cudaGraphRemoveDependencies_v2", g, &second, &first, nullptr, one));
  SEE(call("cudaGraphAddDependencies_v2", g, &first, &second, nullptr, one));
  SEE(shape(g));

  SEE(call("cudaStreamBeginCapture", s, cudaStreamCaptureModeGlobal));
  SEE(call("cudaMemsetAsync", d, 0, one, s));
  const auto dependencies = [](const char* function, auto... edges) {
    return call(function, s, out.as<int>(), nullptr, nullptr, made.as<void*>(), edges...,
                out2.as<size_t>());
  };
  SEE(call("cudaStreamGetCaptureInfo", s, out.as<int>(), made.as<size_t>()));
  SEE(dependencies("cudaStreamGetCaptureInfo_v2"));
  SEE(dependencies("cudaStreamGetCaptureInfo_v3", nullptr));
  SEE(call("cudaStreamUpdateCaptureDependencies", s, nullptr, none,
           cudaStreamSetCaptureDependencies));
  SEE(call("cudaMemsetAsync", d, 0, one, s));
  SEE(call("cudaStreamUpdateCaptureDependencies_v2", s, nullptr, nullptr, none,
           cudaStreamSetCaptureDependencies));
  SEE(call("cudaMemsetAsync", d, 0, one, s));
  SEE(call("cudaStreamEndCapture", s, &g));
  SEE(shape(g));
}

CASE(cuda_12_launches) {
  start();
  // As the code that nvcc generates does.
  const std::string fatbin = image("sm_90.fatbin");
  const struct {
    int magic, version;
    const void *image, *unused;
  } wrapper{0x466243b1, 1, fatbin.data(), nullptr};
  static const char stubs[2]{};
  const void *noop = &stubs[0], *bounded = &stubs[1];
  void** binary = call<void**>("__cudaRegisterFatBinary", &wrapper);
  for (const auto& [stub, name] : {std::pair{noop, "noop"}, {bounded, "bounded"}}) {
    call<void>("__cudaRegisterFunction", binary, stub, name, name, -1, nullptr, nullptr, nullptr,
               nullptr, nullptr);
  }
  call<void>("__cudaRegisterFatBinaryEnd", binary);
  cudaKernel_t kernel = nullptr;
  SEE(call("__cudaGetKernel", &kernel, noop));

  vary<cudaLaunchConfig_t>(
      {2, 32, 0, s},
      {CHANGE(), CHANGE(p.gridDim.x = 0), CHANGE(p.gridDim.x = 1U << 31),
       CHANGE(p.gridDim.z = 65536), CHANGE(p.blockDim = 0), CHANGE(p.blockDim = 1025),
       CHANGE(p.blockDim.y = 64), CHANGE(p.blockDim = {1, 1, 65}),
       CHANGE(p.dynamicSmemBytes = MiB)},
      [&](const cudaLaunchConfig_t& p) {
        for (const char* function : {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"}) {
          OBSERVE(function,
                  call(function, noop, p.gridDim, p.blockDim, args, p.dynamicSmemBytes, s));
        }
        SEE(call("__cudaLaunchKernel", kernel, p.gridDim, p.blockDim, args, p.dynamicSmemBytes, s));
        SEE(call("cudaLaunchKernelExC", &p, noop, args));
        SEE(call("cudaGetLastError"));
        const cudaKernelNodeParams node{const_cast<void*>(noop), p.gridDim, p.blockDim,
                                        static_cast<unsigned>(p.dynamicSmemBytes), args};
        SEE(call("cudaGraphAddKernelNode", made.as<void*>(), g, nullptr, none, &node));
      });
  void* zeroes[] = {pageable, pageable, pageable, pageable, pageable};
  SEE(call("cudaLaunchKernel", bounded, dim3(1), dim3(256), zeroes, none, s));
  SEE(call("cudaStreamBeginCapture", s, cudaStreamCaptureModeGlobal));
  SEE(call("cudaLaunchKernel", noop, dim3(1), dim3(0), args, none, s));
  SEE(call("cudaStreamEndCapture", s, made.as<void*>()));
}

CASE(cuda_12_older_names) {
  start();
  SEE(call("cudaThreadSetLimit", cudaLimitStackSize, size_t{2048}));
  SEE(call("cudaThreadGetLimit", out.as<size_t>(), cudaLimitStackSize));
  SEE(call("cudaThreadSetCacheConfig", cudaFuncCachePreferL1));
  SEE(call("cudaThreadGetCacheConfig", out.as<int>()));
  double value = 1.5;
  SEE(call("cudaSetDoubleForDevice", &value));
  SEE(call("cudaSetDoubleForHost", &value));
  SEE(value);
  cuEventRecord(e, s);
  SEE(call("cudaThreadSynchronize"));
  SEE(call("cudaEventElapsedTime", made.as<float>(), e, e));
  SEE(call("cudaEventElapsedTime_v2", made.as<float>(), e, e));
  SEE(call("cudaThreadExit"));
  SEE(cuDevicePrimaryCtxGetState(0, made, out));
}

}  // namespace conformance::runtime_12
