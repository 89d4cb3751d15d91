#include "runtime_cases/fixture.hpp"

namespace conformance::runtime_devices {

CASE(runtime_error_texts) {
  for (int number = -1; number <= 10000; ++number) {
    const std::string name = cudaGetErrorName(raw{number});
    if (number > 0 && name == cudaGetErrorName(raw{-1})) continue;
    say(show(number), name + ": " + cudaGetErrorString(raw{number}));
  }
}

// Every word of the struct, by its offset, but for those that differ between machines.
CASE(runtime_device_properties) {
  cudaDeviceProp p;
  std::memset(&p, 1, sizeof p);
  SEE(cudaGetDeviceProperties(&p, 99));
  SEE(cudaGetDeviceProperties(&p, 0));
  SEE(std::string(p.name));
  size_t total = 0;
  cuDeviceTotalMem(&total, 0);
  SEE(p.totalGlobalMem == total);
  p.pciBusID = p.pciDeviceID = p.pciDomainID = p.hostNumaId = p.multiGpuBoardGroupID = 0;
  p.gpuPciSubsystemID = 0;
  for (size_t offset = offsetof(cudaDeviceProp, sharedMemPerBlock);
       offset <= offsetof(cudaDeviceProp, reserved); offset += 32) {
    int words[8];
    std::memcpy(words, reinterpret_cast<char*>(&p) + offset, sizeof words);
    std::string text;
    for (const int value : words) text += " " + show(value);
    say("offset " + show(offset), text.substr(1));
  }
  SEE(cudaChooseDevice(out, &p));
  SEE(cudaChooseDevice(out, nullptr));
}

CASE(runtime_device_queries) {
  char text[32];
  EACH(int, attribute, -1, 0, 13, 15, 36, 44, 92, 96, 102, 122, 141, 147, 148, 999) {
    SEE(cudaDeviceGetAttribute(made, raw{attribute}, 0));
  }
  EACH(int, device, -1, 99) {
    SEE(cudaSetDevice(device));
    SEE(cudaDeviceGetAttribute(out, cudaDevAttrWarpSize, device));
    SEE(cudaDeviceCanAccessPeer(out, 0, device));
    SEE(cudaDeviceGetP2PAttribute(out, cudaDevP2PAttrAccessSupported, 0, device));
    SEE(cudaDeviceEnablePeerAccess(device, 0));
    SEE(cudaDeviceDisablePeerAccess(device));
    SEE(cudaDeviceGetPCIBusId(text, sizeof text, device));
    SEE(cudaDeviceGetDefaultMemPool(out, device));
    SEE(cudaDeviceGetMemPool(out, device));
    SEE(cudaDeviceGraphMemTrim(device));
    SEE(cudaSetValidDevices(&device, 1));
  }
  int first = 0;
  SEE(cudaSetValidDevices(&first, 1));
  SEE(cudaSetValidDevices(&first, -1));
  SEE(cudaSetValidDevices(nullptr, 1));
  SEE(cudaDeviceGetPCIBusId(text, sizeof text, 0));
  SEE(cudaDeviceGetByPCIBusId(out, text));
  SEE(cudaDeviceGetByPCIBusId(out, "nonsense"));
  SEE(cudaDeviceGetStreamPriorityRange(out, out2));
  RANGE(limit, 0, 7) SEE(cudaDeviceGetLimit(out, raw{limit}));
  SEE(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  SEE(cudaDeviceGetLimit(out, cudaLimitStackSize));
  SEE(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  SEE(cudaDeviceGetCacheConfig(out));
  SEE(cudaDeviceSetCacheConfig(raw{9}));
}

CASE(runtime_driver_lookup) {
  for (const char* name : {"cuMemAlloc", "cuCtxGetId", "cuNothing"}) LABELLED(name) {
      SEE(cudaGetDriverEntryPoint(name, made, 0, out));
      EACH(unsigned, version, 0, 11000, 13000, 13010) {
        SEE(cudaGetDriverEntryPointByVersion(name, made, version, 0, out));
      }
    }
  EACH(int, flags, 1, 2, 3, 4) {
    SEE(cudaGetDriverEntryPointByVersion("cuMemcpy", made, 13000, flags, nullptr));
  }
}

CASE(runtime_streams_and_events) {
  set_up_runtime();
  SEE(cudaStreamCreateWithFlags(made, 2));
  SEE(cudaStreamCreateWithPriority(&t, cudaStreamNonBlocking, -99));
  SEE(cudaStreamGetPriority(t, out));
  SEE(cudaStreamGetFlags(t, out));
  SEE(cudaStreamGetDevice(t, out));
  SEE(cudaStreamDestroy(cudaStreamLegacy));
  SEE(cudaStreamDestroy(cudaStreamPerThread));
  EACH(unsigned, flags, 1, 2, 4, 8) {
    SEE(cudaEventCreateWithFlags(made, flags));
    SEE(cudaStreamWaitEvent(s, e, flags));
    SEE(cudaEventRecordWithFlags(e, s, flags));
  }
  SEE(cudaEventElapsedTime(made, e, f));
  SEE(cudaLaunchHostFunc(s, nullptr, nullptr));
  NAME(s);
  const cudaStreamCallback_t callback = [](cudaStream_t stream, cudaError_t result, void* data) {
    say("callback", show(stream) + " " + show(result) + " " + show(data));
  };
  SEE(cudaStreamAddCallback(s, callback, a, 1));
  for (cudaStream_t stream : {s, cudaStream_t{}}) {
    cudaStreamAddCallback(stream, callback, a, 0);
    cudaStreamSynchronize(stream);
  }
  cudaStreamAttrValue value{};
  EACH(int, attribute, 0, 1, 2, 3, 8, 9, 10, 99) {
    SEE(cudaStreamGetAttribute(s, raw{attribute}, &value));
    SEE(cudaStreamSetAttribute(s, raw{attribute}, &value));
  }
}

}  // namespace conformance::runtime_devices
