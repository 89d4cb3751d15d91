// HIP 5's header, and the types and numbers that later versions added or changed.
#pragma once

// These two have C++ linkage there, and C's from HIP 6 on.
#define hipCreateSurfaceObject hipCreateSurfaceObjectOfHip5
#define hipDestroySurfaceObject hipDestroySurfaceObjectOfHip5
#include <hip/hip_runtime_api.h>
#undef hipCreateSurfaceObject
#undef hipDestroySurfaceObject

#include <cstddef>
#include <type_traits>

// NOLINTBEGIN(readability-identifier-naming): these are HIP's names.
struct hipGraphEdgeData;
using hipUserObject_t = struct hipUserObject*;

// HIP 5.2's hiprtc.h lacks the calls that link.
enum hiprtcResult : int {
  HIPRTC_SUCCESS,
  HIPRTC_ERROR_OUT_OF_MEMORY,
  HIPRTC_ERROR_PROGRAM_CREATION_FAILURE,
  HIPRTC_ERROR_INVALID_INPUT,
  HIPRTC_ERROR_INVALID_PROGRAM,
  HIPRTC_ERROR_INVALID_OPTION,
  HIPRTC_ERROR_COMPILATION,
  HIPRTC_ERROR_BUILTIN_OPERATION_FAILURE,
  HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION,
  HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION,
  HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID,
  HIPRTC_ERROR_INTERNAL_ERROR,
  HIPRTC_ERROR_LINKING = 100,
};
using hiprtcProgram = struct _hiprtcProgram*;  // NOLINT(bugprone-reserved-identifier)
using hiprtcLinkState = struct ihiprtcLinkState*;

struct hipGraphInstantiateParams {
  hipGraphNode_t errNode_out;
  unsigned long long flags;
  int result_out;
  hipStream_t uploadStream;
};

struct hipMemAllocNodeParams {
  hipMemPoolProps poolProps;
  const hipMemAccessDesc* accessDescs;
  size_t accessDescCount, bytesize;
  void* dptr;
};

struct hipGraphNodeParams {
  int type;
  int reserved[3];
  union {
    hipKernelNodeParams kernel;
    struct {
      int reserved[4];
      hipMemcpy3DParms copyParams;
    } memcpy;
    hipMemsetParams memset;
    hipHostNodeParams host;
    hipGraph_t graph;
    hipEvent_t event;
    hipMemAllocNodeParams alloc;
    void* dptr;
  };
};

struct HIP_MEMSET_NODE_PARAMS {
  void* dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
};

// The members that are always 0 for an AMD device are left as gaps.
struct hipDeviceProp_tR0600 {
  char name[256];
  hipUUID uuid;
  char luid_gap[12];
  size_t totalGlobalMem, sharedMemPerBlock;
  int regsPerBlock, warpSize;
  size_t memPitch;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate;
  size_t totalConstMem;
  int major, minor;
  size_t textureAlignment, texturePitchAlignment;
  int deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory;
  int computeMode, maxTexture1D, maxTexture1DMipmap, maxTexture1DLinear, maxTexture2D[2];
  int texture_2d_gap[7];
  int maxTexture3D[3];
  int layered_texture_gap[11];
  int maxSurface1D;
  int surface_gap[13];
  size_t surfaceAlignment;
  int concurrentKernels, ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver;
  int asyncEngineCount, unifiedAddressing, memoryClockRate, memoryBusWidth, l2CacheSize;
  int persistingL2CacheMaxSize, maxThreadsPerMultiProcessor, streamPrioritiesSupported;
  int globalL1CacheSupported, localL1CacheSupported;
  size_t sharedMemPerMultiprocessor;
  int regsPerMultiprocessor, managedMemory, isMultiGpuBoard, multiGpuBoardGroupID;
  int hostNativeAtomicSupported, singleToDoublePrecisionPerfRatio, pageableMemoryAccess;
  int concurrentManagedAccess, computePreemptionSupported, canUseHostPointerForRegisteredMem;
  int cooperativeLaunch, cooperativeMultiDeviceLaunch;
  size_t sharedMemPerBlockOptin;
  int pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost;
  int maxBlocksPerMultiProcessor, accessPolicyMaxWindowSize;
  size_t reservedSharedMemPerBlock;
  int hostRegisterSupported;
  int sparse_array_gap[3];
  int memoryPoolsSupported;
  int rdma_gap[3];
  unsigned memoryPoolSupportedHandleTypes;
  int reserved_gap[99];
  char gcnArchName[256];
  size_t maxSharedMemoryPerMultiProcessor;
  int clockInstructionRate;
  hipDeviceArch_t arch;
  unsigned *hdpMemFlushCntl, *hdpRegFlushCntl;
  int cooperativeMultiDeviceUnmatchedFunc, cooperativeMultiDeviceUnmatchedGridDim;
  int cooperativeMultiDeviceUnmatchedBlockDim, cooperativeMultiDeviceUnmatchedSharedMem;
  int isLargeBar, asicRevision;
};
static_assert(offsetof(hipDeviceProp_tR0600, gcnArchName) == 1160 &&
              sizeof(hipDeviceProp_tR0600) == 1472);

namespace gpumock::hip::v6 {

inline constexpr int version = 60241134;  // ROCm 6.2.2

enum MemoryType {
  unregistered_memory,
  host_memory,
  device_memory,
  managed_memory,
  array_memory = 10,
  unified_memory
};

// HIP_MEMCPY3D, whose numbers were of 32 bits.
struct BoxCopy {
  struct Side {
    size_t x, y, z, level;
    int type;
    const void *host, *device;
    hipArray_t array;
    size_t pitch, height;
  };

  Side source, destination;
  size_t width, height, depth;
};

// hipMemAllocationProp, whose members were in the order of the alphabet.
struct AllocationProperties {
  int type;
  int handle_type;
  hipMemLocation location;
  void* windows_data;
  unsigned char compression, is_for_rdma;
  unsigned short usage;
};

enum NodeType {
  kernel_node,
  memcpy_node,
  memset_node,
  host_node,
  graph_node,
  empty_node,
  wait_event_node,
  event_record_node,
  alloc_node = 10,
  free_node,
};

enum InstantiateFlag { upload_flag = 2, device_launch_flag = 4, node_priority_flag = 8 };

enum Attribute {
  VirtualMemoryManagementSupported = hipDeviceAttributeMemoryPoolsSupported + 1,
  HostRegisterSupported,
  MemoryPoolSupportedHandleTypes,
  WallClockRate = hipDeviceAttributeFineGrainSupport + 1,
};

inline constexpr int copy_without_compute_units = 1024;
inline constexpr unsigned event_without_system_fence = 0x20000000;
inline constexpr unsigned last_device_malloc_flag = 4;
inline constexpr int priority_attribute = 8;
inline constexpr int stack_size_limit = 0;

// NOLINTEND(readability-identifier-naming)
}  // namespace gpumock::hip::v6
