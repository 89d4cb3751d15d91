// Cluster occupancy, atomic capabilities, and batches of prefetches.
#include "support/array_tools.hpp"

namespace conformance::capabilities {

CASE(cluster_occupancy) {
  set_up();
  load_kernels();
  CUlaunchAttribute cluster{CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
  cluster.value.clusterDim = {2, 1, 1};
  const CUlaunchConfig base{720, 1, 1, 1024, 1, 1, 0, nullptr, &cluster, 1};
  const auto ask = [](const CUlaunchConfig& p) {
    SEE(cuOccupancyMaxActiveClusters(out, k, &p));
    SEE(cuOccupancyMaxPotentialClusterSize(out, k, &p));
  };
  vary(base,
       {CHANGE(), CHANGE(p.numAttrs = 0), CHANGE(p.gridDimX = 0), CHANGE(p.gridDimX = 3),
        CHANGE(p.gridDimX = 2), CHANGE(p.blockDimX = 0), CHANGE(p.blockDimX = 2048),
        CHANGE(p.blockDimX = 32), CHANGE(p.blockDimX = 256), CHANGE(p.blockDimX = 512),
        CHANGE(p.blockDimX = 32, p.sharedMemBytes = 40000), CHANGE(p.sharedMemBytes = 100000)},
       ask);
  EACH(int, is_unportable, 0, 1) {
    cuFuncSetAttribute(k, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, is_unportable);
    EACH(unsigned, size, 0, 1, 3, 4, 8, 9, 16, 18) {
      cluster.value.clusterDim.x = size;
      ask(base);
    }
  }
  SEE(cuOccupancyMaxActiveClusters(nullptr, k, &base));
  SEE(cuOccupancyMaxActiveClusters(out, nullptr, &base));
  SEE(cuOccupancyMaxActiveClusters(out, k, nullptr));
  SEE(cuOccupancyMaxPotentialClusterSize(nullptr, k, &base));
  SEE(cuOccupancyMaxPotentialClusterSize(out, nullptr, &base));
  SEE(cuOccupancyMaxPotentialClusterSize(out, k, nullptr));
}

CASE(atomic_capabilities) {
  set_up();
  RANGE(number, -1, 14) {
    const CUatomicOperation operation = raw{number};
    SEE(cuDeviceGetHostAtomicCapabilities(out, &operation, 1, 0));
  }
  const CUatomicOperation add{};
  SEE(cuDeviceGetHostAtomicCapabilities(out, &add, 0, 0));
  SEE(cuDeviceGetHostAtomicCapabilities(out, &add, 1, 99));
  SEE(cuDeviceGetHostAtomicCapabilities(out, nullptr, 1, 0));
  SEE(cuDeviceGetHostAtomicCapabilities(nullptr, &add, 1, 0));
  SEE(cuDeviceGetP2PAtomicCapabilities(out, &add, 1, 0, 0));
  SEE(cuDeviceGetP2PAtomicCapabilities(out, &add, 1, 0, 99));
  EACH(int, target, 0, 1) {
    EACH(int, scope, 0, 100, 200) { SEE(cuFlushGPUDirectRDMAWrites(raw{target}, raw{scope})); }
  }
}

CASE(prefetch_batches) {
  set_up();
  struct Batch {
    CUdeviceptr pointers[2] = {new_managed(), new_managed()};
    size_t sizes[2] = {usual_size, usual_size};
    size_t count = 2;
    CUmemLocation locations[2] = {on_device, on_host};
    size_t firsts[2] = {0, 1};
    size_t location_count = 2;
    unsigned long long flags = 0;
    CUstream stream = s;
  };
  const auto submit = [](Batch& p) {
    SEE(cuMemPrefetchBatchAsync(p.pointers, p.sizes, p.count, p.locations, p.firsts,
                                p.location_count, p.flags, p.stream));
    SEE(cuMemDiscardBatchAsync(p.pointers, p.sizes, p.count, p.flags, p.stream));
    SEE(cuMemDiscardAndPrefetchBatchAsync(p.pointers, p.sizes, p.count, p.locations, p.firsts,
                                          p.location_count, p.flags, p.stream));
  };
  Batch base;
  vary(base,
       {CHANGE(), CHANGE(p.count = 0), CHANGE(p.count = 1), CHANGE(p.location_count = 0),
        CHANGE(p.location_count = 1), CHANGE(p.firsts[0] = 1), CHANGE(p.firsts[1] = 0),
        CHANGE(p.firsts[1] = 2), CHANGE(p.flags = 1), CHANGE(p.stream = nullptr),
        CHANGE(p.stream = CU_STREAM_PER_THREAD), CHANGE(p.pointers[1] = 0),
        CHANGE(p.pointers[1] = d), CHANGE(p.sizes[1] = 0), CHANGE(p.sizes[1] = 8 * MiB),
        CHANGE(p.locations[0].id = 99), CHANGE(p.locations[0].type = raw{0})},
       submit);
  cuStreamBeginCapture(s, RELAXED);
  submit(base);
  SEE(end_capture(s));
}

}  // namespace conformance::capabilities
