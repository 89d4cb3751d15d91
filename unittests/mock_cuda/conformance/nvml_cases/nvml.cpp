#include <nvml.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "support/fixture.hpp"

namespace conformance::nvml {

using conformance::show;

nvmlDevice_t gpu;
char text[128];

void set_up_nvml() {
  nvmlInit();
  nvmlDeviceGetHandleByIndex(0, &gpu);
  NAME(gpu);
}

CASE(nvml_lifetime) {
  RANGE(code, 0, 31) SEE(nvmlErrorString(raw{code}));
  SEE(nvmlErrorString(NVML_ERROR_UNKNOWN));
  SEE(nvmlDeviceGetCount(out));
  SEE(nvmlDeviceGetCount(nullptr));
  SEE(nvmlSystemGetDriverVersion(text, sizeof text));
  SEE(nvmlSystemGetNVMLVersion(text, sizeof text));
  SEE(nvmlSystemGetCudaDriverVersion(out));
  SEE(nvmlSystemGetCudaDriverVersion_v2(out));
  SEE(nvmlShutdown());
  set_up_nvml();
  SEE(nvmlInitWithFlags(NVML_INIT_FLAG_NO_GPUS));
  SEE(nvmlShutdown());
  SEE(nvmlDeviceGetCount(out));
  SEE(nvmlShutdown());
  SEE(nvmlDeviceGetCount(out));
  SEE(nvmlDeviceGetIndex(gpu, out));
  SEE(nvmlShutdown());
  SEE(nvmlInit());
  SEE(nvmlDeviceGetHandleByIndex(0, out));
  SEE(cuDeviceGetCount(out));
}

CASE(nvml_texts) {
  set_up_nvml();
  EACH(unsigned, length, 0, 4, 21, 22, 40, 41) {
    SEE(nvmlDeviceGetName(gpu, text, length));
    SEE(nvmlDeviceGetUUID(gpu, text, length));
    SEE(nvmlSystemGetDriverVersion(text, length));
    SEE(nvmlSystemGetNVMLVersion(text, length));
  }
  SEE(nvmlDeviceGetName(gpu, nullptr, 96));
  SEE(nvmlDeviceGetName(nullptr, text, 96));
  SEE(nvmlSystemGetDriverVersion(nullptr, 96));
  nvmlDeviceGetName(gpu, text, sizeof text);
  SEE(std::string(text));
  SEE(nvmlSystemGetProcessName(getpid(), text, sizeof text));
  SEE(std::string(text).ends_with("cuda_conformance"));
  SEE(nvmlSystemGetProcessName(getpid(), text, 4));
  SEE(std::strlen(text));
  SEE(nvmlSystemGetProcessName(0x7fffffff, text, sizeof text));
}

CASE(nvml_devices) {
  set_up_nvml();
  SEE(nvmlDeviceGetCount(nullptr));
  SEE(nvmlDeviceGetHandleByIndex(1, out));
  SEE(nvmlDeviceGetHandleByIndex(0, nullptr));
  SEE(nvmlDeviceGetIndex(gpu, out));
  SEE(nvmlDeviceGetIndex(gpu, nullptr));
  SEE(nvmlDeviceGetIndex(nullptr, out));
  SEE(nvmlDeviceGetCudaComputeCapability(gpu, out, out2));
  SEE(nvmlDeviceGetCudaComputeCapability(gpu, out, nullptr));
  SEE(nvmlDeviceGetArchitecture(gpu, out));
  SEE(nvmlDeviceGetBrand(gpu, out));
  SEE(nvmlDeviceGetComputeMode(gpu, out));
  SEE(nvmlDeviceGetEccMode(gpu, out, out2));
  SEE(nvmlDeviceGetMigMode(gpu, out, out2));
  SEE(nvmlDeviceIsMigDeviceHandle(gpu, out));
  SEE(nvmlDeviceGetMemoryBusWidth(gpu, out));
  SEE(nvmlDeviceGetMultiGpuBoard(gpu, out));
  SEE(nvmlDeviceGetNumGpuCores(gpu, out));
  EACH(int, clock, 0, 1, 2, 4) SEE(nvmlDeviceGetMaxClockInfo(gpu, raw{clock}, out));
  SEE(nvmlDeviceGetFanSpeed(gpu, out));
  SEE(nvmlDeviceGetMaxMigDeviceCount(gpu, out));
  static nvmlGridLicensableFeatures_t features{.isGridLicenseSupported = 7};
  SEE(nvmlDeviceGetGridLicensableFeatures(gpu, &features));
  SEE(features.isGridLicenseSupported);
  SEE(nvmlDeviceGetP2PStatus(gpu, gpu, NVML_P2P_CAPS_INDEX_READ, out));
  SEE(nvmlDeviceGetCpuAffinity(gpu, 0, out));
  nvmlUtilization_t utilization;
  SEE(nvmlDeviceGetUtilizationRates(gpu, &utilization));
  SEE(nvmlDeviceGetUtilizationRates(gpu, nullptr));
}

CASE(nvml_agrees_with_cuda) {
  set_up_nvml();
  set_up();
  CUuuid bytes;
  cuDeviceGetUuid(&bytes, 0);
  std::string uuid = "GPU";
  for (int i = 0; i < 16; ++i) {
    const bool begins_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
    std::snprintf(text, sizeof text, "%s%02x", begins_group ? "-" : "", bytes.bytes[i] & 0xff);
    uuid += text;
  }
  nvmlDeviceGetUUID(gpu, text, sizeof text);
  SEE(text == uuid);
  SEE(nvmlDeviceGetHandleByUUID(uuid.c_str(), out));
  SEE(nvmlDeviceGetHandleByUUID(uuid.substr(4).c_str(), out));
  SEE(nvmlDeviceGetHandleByUUID(uuid.substr(0, 12).c_str(), out));
  SEE(nvmlDeviceGetHandleByUUID("GPU-00000000-0000-0000-0000-000000000000", out));
  SEE(nvmlDeviceGetHandleByUUID("", out));
  SEE(nvmlDeviceGetHandleByUUID(nullptr, out));

  cuDeviceGetPCIBusId(text, sizeof text, 0);
  const std::string id = text;
  nvmlPciInfo_t pci{};
  SEE(nvmlDeviceGetPciInfo(gpu, &pci));
  SEE(pci.busIdLegacy == id);
  SEE(pci.busId == "0000" + id);
  SEE(pci.pciDeviceId);
  SEE(nvmlDeviceGetHandleByPciBusId(pci.busId, out));
  SEE(nvmlDeviceGetHandleByPciBusId(id.c_str(), out));
  SEE(nvmlDeviceGetHandleByPciBusId(id.substr(5).c_str(), out));
  SEE(nvmlDeviceGetHandleByPciBusId("0007:FE:00.0", out));
  SEE(nvmlDeviceGetHandleByPciBusId("nonsense", out));

  size_t total = 0;
  cuDeviceTotalMem(&total, 0);
  nvmlMemory_t memory{};
  nvmlMemory_v2_t detailed{};
  SEE(nvmlDeviceGetMemoryInfo(gpu, nullptr));
  SEE(nvmlDeviceGetMemoryInfo(gpu, &memory));
  SEE(nvmlDeviceGetMemoryInfo_v2(gpu, &detailed));
  detailed.version = nvmlMemory_v2;
  SEE(nvmlDeviceGetMemoryInfo_v2(gpu, &detailed));
  SEE(size_t{memory.total});
  SEE(size_t{detailed.reserved});
  SEE(memory.used + memory.free == memory.total);
  SEE(detailed.used + detailed.free + detailed.reserved == memory.total);
  SEE(detailed.total - detailed.reserved == total);
}

// Other cases run on the same GPU meanwhile, so it looks only at its own process.
CASE(nvml_processes) {
  set_up_nvml();
  const auto own_memory = []() -> long long {
    nvmlProcessInfo_t all[64];
    unsigned count = std::size(all);
    nvmlDeviceGetComputeRunningProcesses(gpu, &count, all);
    const auto* own = std::find_if(all, all + count, [](const auto& one) {
      return one.pid == static_cast<unsigned>(getpid());
    });
    return own == all + count ? -1 : static_cast<long long>(own->usedGpuMemory);
  };
  SEE(own_memory());
  cuInit(0);
  SEE(own_memory());
  CUcontext context = new_context();
  const long long at_first = own_memory();
  SEE(at_first > 0);
  const CUdeviceptr large = new_memory(64 * MiB);
  SEE(own_memory() - at_first);
  cuMemFree(large);
  SEE(own_memory() - at_first);
  unsigned count = 0;
  SEE(nvmlDeviceGetComputeRunningProcesses(gpu, &count, nullptr));
  SEE(count > 0);
  SEE(nvmlDeviceGetComputeRunningProcesses(gpu, &count, nullptr));
  SEE(nvmlDeviceGetComputeRunningProcesses(gpu, nullptr, nullptr));
  count = 0;
  SEE(nvmlDeviceGetGraphicsRunningProcesses(gpu, &count, nullptr));
  SEE(nvmlDeviceGetMPSComputeRunningProcesses(gpu, &count, nullptr));
  SEE(count);
  cuCtxDestroy(context);
  SEE(own_memory());
}

}  // namespace conformance::nvml
