// Attributes and occupancy of functions and kernels.
#include "support/fixture.hpp"

namespace conformance::functions {

CASE(function_attributes) {
  set_up();
  load_kernels();
  EACH(const char*, name, "noop", "bounded", "exact", "clustered", "tiled") {
    RANGE(attribute, 0, 16) {
      if (attribute != CU_FUNC_ATTRIBUTE_NUM_REGS)
        SEE(cuFuncGetAttribute(out, raw{attribute}, function(name)));
    }
  }
  RANGE(attribute, 0, 16) {
    EACH(int, value, -2, -1, 101, 3, 1) { SEE(cuFuncSetAttribute(k, raw{attribute}, value)); }
    if (attribute >= 8) SEE(cuFuncGetAttribute(out, raw{attribute}, k));
  }
  EACH(int, size, 232448 - 8192, 232448 - 8191, 232448, 232449) {
    SEE(cuFuncSetAttribute(k, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, size));
    SEE(cuFuncSetAttribute(function("tiled"), CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                           size));
  }
  SEE(cuFuncSetAttribute(function("clustered"), CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 4));
  RANGE(config, 3, 4) {
    SEE(cuFuncSetCacheConfig(k, raw{config}));
    SEE(cuKernelSetCacheConfig(kern, raw{config}, 0));
    SEE(cuFuncSetSharedMemConfig(k, raw{config}));
  }
}

CASE(function_and_kernel_queries) {
  set_up();
  load_kernels();
  EACH(CUfunction, handle, k, reinterpret_cast<CUfunction>(kern), nullptr) {
    SEE(cuFuncGetName(out, handle));
    SEE(cuFuncGetModule(made, handle));
    SEE(cuFuncGetParamInfo(handle, 1, out, out2));
    SEE(cuFuncGetAttribute(out, raw{0}, handle));
    SEE(cuFuncSetAttribute(handle, raw{9}, 50));
    SEE(cuFuncSetCacheConfig(handle, raw{0}));
    SEE(cuFuncIsLoaded(out, handle));
    SEE(cuFuncLoad(handle));
    SEE(cuOccupancyMaxActiveBlocksPerMultiprocessor(out, handle, 128, 0));
  }
  SEE(cuFuncGetName(nullptr, k));
  SEE(cuFuncGetModule(nullptr, k));
  SEE(cuFuncGetAttribute(nullptr, raw{0}, k));
  SEE(cuFuncGetParamInfo(k, 3, out, out2));
  SEE(cuFuncGetParamInfo(k, 1, out, nullptr));
  SEE(cuFuncGetParamInfo(k, 1, nullptr, out));
  SEE(cuFuncGetParamInfo(function("bare"), 0, out, out2));
  EACH(CUkernel, handle, kern, nullptr) {
    SEE(cuKernelGetName(out, handle));
    SEE(cuKernelGetParamInfo(handle, 2, out, out2));
    SEE(cuKernelGetParamInfo(handle, 3, out, out2));
    EACH(int, device, 0, 1) {
      SEE(cuKernelGetAttribute(out, raw{0}, handle, device));
      SEE(cuKernelSetAttribute(raw{8}, 1000, handle, device));
    }
  }
  CUfunction instance = nullptr;
  cuKernelGetFunction(&instance, kern);
  SEE(cuFuncGetAttribute(out, raw{8}, instance));
  SEE(cuFuncSetAttribute(instance, raw{8}, 2000));
  SEE(cuKernelGetAttribute(out, raw{8}, kern, 0));
  SEE(cuKernelSetAttribute(raw{8}, 3000, kern, 0));
  SEE(cuFuncGetAttribute(out, raw{8}, instance));
  SEE(cuKernelSetAttribute(raw{0}, 1, kern, 0));
  SEE(cuKernelGetAttribute(out, raw{99}, kern, 0));
  cuModuleLoadData(&mod, ptx(".entry older() { ret; }", "7.0", "sm_70").c_str());
  SEE(cuFuncGetAttribute(out, CU_FUNC_ATTRIBUTE_PTX_VERSION, function("older")));
  SEE(cuFuncGetAttribute(out, CU_FUNC_ATTRIBUTE_BINARY_VERSION, function("older")));
}

// The kernels are so small that registers never limit them.
CASE(occupancy) {
  set_up();
  load_kernels();
  EACH(CUfunction, kernel, k, function("tiled"), function("bounded")) {
    EACH(int, block, -1, 0, 1, 65, 96, 129, 700, 1024, 1025) {
      SEE(cuOccupancyMaxActiveBlocksPerMultiprocessor(out, kernel, block, 0));
    }
    EACH(size_t, shared, 6272, 6273, 10000, 40960, 49152, 49153) {
      SEE(cuOccupancyMaxActiveBlocksPerMultiprocessor(out, kernel, 32, shared));
      SEE(cuOccupancyMaxPotentialBlockSize(out, out2, kernel, nullptr, shared, 0));
    }
    EACH(int, limit, -1, 1, 100, 256, 700, 2000) {
      SEE(cuOccupancyMaxPotentialBlockSize(out, out2, kernel, nullptr, 0, limit));
    }
    EACH(int, blocks, 0, 1, 5, 16, 17, 33) {
      SEE(cuOccupancyAvailableDynamicSMemPerBlock(out, kernel, blocks, 128));
    }
  }
  SEE(cuOccupancyMaxPotentialBlockSize(
      out, out2, k, [](int block) { return size_t{100} * block; }, 0, 0));
  RANGE(flags, 1, 2) {
    SEE(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out, k, 128, 0, flags));
  }
  SEE(cuOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, k, 32, 0));
  SEE(cuOccupancyMaxPotentialBlockSize(nullptr, out, k, nullptr, 0, 0));
  cuFuncSetAttribute(k, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 232448);
  EACH(size_t, shared, 115712, 115713, 232448) {
    SEE(cuOccupancyMaxActiveBlocksPerMultiprocessor(out, k, 32, shared));
  }
  EACH(int, carveout, 0, 10, 25, 50, 100) {
    cuFuncSetAttribute(k, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, carveout);
    SEE(cuOccupancyMaxActiveBlocksPerMultiprocessor(out, k, 32, 7168));
  }
}

}  // namespace conformance::functions
