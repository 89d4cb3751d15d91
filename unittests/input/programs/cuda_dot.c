/* cuda_dot NAME FLAGS: prints the DOT of a graph that has a kernel of that name twice. */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  static char ptx[1 << 17];
  if (argc != 3) return 3;
  snprintf(ptx, sizeof ptx, ".version 8.0\n.target sm_90\n.address_size 64\n.entry %s() { ret; }",
           argv[1]);
  CUcontext context = NULL;
  CUmodule module = NULL;
  CUgraph graph = NULL;
  CUgraphNode node = NULL;
  CUDA_KERNEL_NODE_PARAMS kernel = {
      .gridDimX = 2, .gridDimY = 3, .gridDimZ = 1, .blockDimX = 1, .blockDimY = 1, .blockDimZ = 1};
  return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
         cuModuleLoadData(&module, ptx) || cuModuleGetFunction(&kernel.func, module, argv[1]) ||
         cuGraphCreate(&graph, 0) || cuGraphAddKernelNode(&node, graph, NULL, 0, &kernel) ||
         cuGraphAddKernelNode(&node, graph, NULL, 0, &kernel) ||
         cuGraphDebugDotPrint(graph, "/dev/stdout", (unsigned)atoi(argv[2])) ||
         cuGraphDestroy(graph) || cuModuleUnload(module) || cuDevicePrimaryCtxRelease(0);
}
