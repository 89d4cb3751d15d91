// Devices, their attributes, and peer calls with one GPU.
#include "support/fixture.hpp"

namespace conformance::devices {

CASE(device_queries) {
  cuInit(0);
  char text[64];
  CUuuid uuid;
  CUdevprop properties;
  EACH(int, device, 0, 1, -1, 99) {
    SEE(cuDeviceGet(out, device));
    SEE(cuDeviceGet(nullptr, device));
    SEE(cuDeviceGetName(text, 64, device));
    SEE(cuDeviceGetName(nullptr, 64, device));
    SEE(cuDeviceTotalMem(made, device));
    SEE(cuDeviceTotalMem(nullptr, device));
    SEE(cuDeviceGetUuid(&uuid, device));
    SEE(cuDeviceGetUuid(nullptr, device));
    SEE(cuDeviceGetAttribute(out, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device));
    SEE(cuDeviceGetAttribute(nullptr, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device));
    SEE(cuDeviceGetAttribute(out, raw{0}, device));
    SEE(cuDeviceComputeCapability(out, out2, device));
    SEE(cuDeviceGetProperties(&properties, device));
    SEE(cuDeviceGetPCIBusId(text, 64, device));
    SEE(cuDeviceGetLuid(text, out, device));
    SEE(cuDeviceGetDefaultMemPool(made, device));
    SEE(cuDeviceGetExecAffinitySupport(out, CU_EXEC_AFFINITY_TYPE_SM_COUNT, device));
  }
  SEE(cuDeviceGetCount(nullptr));
  SEE(cuDeviceComputeCapability(nullptr, out, 0));
  SEE(cuDeviceGetProperties(nullptr, 0));
  EACH(int, length, 1, 5, 12, 13, 40) {
    std::string name(48, '#'), bus(48, '#');
    SEE(cuDeviceGetName(name.data(), length, 0));
    SEE(name.c_str());
    SEE(cuDeviceGetPCIBusId(bus.data(), length, 0));
    SEE(std::strlen(bus.c_str()));
  }
  cuDeviceGetPCIBusId(text, 64, 0);
  SEE(cuDeviceGetByPCIBusId(out, text));
  SEE(cuDeviceGetByPCIBusId(out, text + 5));
  SEE(cuDeviceGetByPCIBusId(nullptr, text));
  EACH(const char*, id, "ffff:ff:1f.0", "garbage", "", nullptr) {
    SEE(cuDeviceGetByPCIBusId(out, id));
  }
}

CASE(device_attributes) {
  cuInit(0);
  // These describe the machine around the GPU.
  const auto varies = [](int attribute) {
    for (const int other :
         {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID,
          CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID,
          CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID, CU_DEVICE_ATTRIBUTE_GPU_PCI_SUBSYSTEM_ID}) {
      if (attribute == other) return true;
    }
    return false;
  };
  RANGE(attribute, -1, 150) {
    if (!varies(attribute)) SEE(cuDeviceGetAttribute(out, raw{attribute}, 0));
  }
}

CASE(peers_with_one_gpu) {
  set_up();
  EACH(int, peer, 0, 1, -1) {
    SEE(cuDeviceCanAccessPeer(out, 0, peer));
    SEE(cuDeviceCanAccessPeer(out, peer, 0));
    SEE(cuDeviceCanAccessPeer(nullptr, 0, peer));
    EACH(int, attribute, 0, 1, 2, 99) {
      SEE(cuDeviceGetP2PAttribute(out, raw{attribute}, 0, peer));
    }
  }
  CUcontext other = new_context();
  NAME(other);
  cuCtxPopCurrent(nullptr);
  EACH(CUcontext, peer, ctx, other, nullptr) {
    SEE(cuCtxEnablePeerAccess(peer, 0));
    SEE(cuCtxEnablePeerAccess(peer, 0));
    SEE(cuCtxEnablePeerAccess(peer, 1));
    SEE(cuCtxDisablePeerAccess(peer));
  }
}

}  // namespace conformance::devices
