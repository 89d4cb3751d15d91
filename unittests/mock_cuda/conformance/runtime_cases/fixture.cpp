#include "runtime_cases/fixture.hpp"

namespace conformance {

std::string show(cudaError_t result) { return cudaGetErrorName(result); }

void find_registered_code() {
  if (!describe_registered_code) skip("the build found no nvcc");
  describe_registered_code(&code);
  NAME(code.noop);
  NAME(code.mangled);
}

void set_up_runtime() {
  find_registered_code();
  cudaStreamCreate(&s);
  cudaStreamCreate(&t);
  cudaStreamCreateWithFlags(&nb, cudaStreamNonBlocking);
  cudaEventCreate(&e);
  cudaEventCreate(&f);
  cudaMalloc(reinterpret_cast<void**>(&a), usual_size);
  cudaMalloc(reinterpret_cast<void**>(&b), usual_size);
  cudaMallocHost(reinterpret_cast<void**>(&pinned), usual_size);
  cudaMallocManaged(reinterpret_cast<void**>(&managed), usual_size);
  for (char* memory : {a, b, pinned, managed}) cudaMemset(memory, 0, usual_size);
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaGraphCreate(&g, 0);
  cudaDeviceSynchronize();
  cuCtxGetCurrent(&ctx);
  NAME(ctx);
  NAME(pool);
  NAME_RANGE(a, usual_size);
  NAME_RANGE(b, usual_size);
  NAME_RANGE(pinned, usual_size);
  NAME_RANGE(managed, usual_size);
  NAME_RANGE(pageable, usual_size);
}

cudaMemcpy3DParms box_copy() {
  return {.srcPtr = {b, 64, 16, 4}, .dstPtr = {a, 64, 16, 4}, .extent = {16, 2, 2}, .kind = D2D};
}

cudaKernelNodeParams noop_node() { return {const_cast<void*>(code.noop), 2, 32, 0, args}; }

std::string describe(const cudaMemcpy3DParms& copy) {
  std::string text = "kind " + show(copy.kind);
  for (const cudaPitchedPtr& side : {copy.srcPtr, copy.dstPtr}) {
    text += ", " + show(side.ptr) + " " + show(side.pitch) + " " + show(side.xsize) + " " +
            show(side.ysize);
  }
  return text + ", at " + show(copy.srcPos.x) + " " + show(copy.dstPos.x) + ", " +
         show(copy.extent.width) + " " + show(copy.extent.height) + " " + show(copy.extent.depth);
}

}  // namespace conformance
