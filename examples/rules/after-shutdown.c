#include <cuda_runtime_api.h>
#include <stdlib.h>

#include "example.h"

static void* scratch;

static void free_scratch(void) { cudaFree(scratch); }

void wrong(void) {
  atexit(free_scratch);  // Registered before CUDA's own exit handler, so it runs after it.
  cudaMalloc(&scratch, 64);
  cudaMemset(scratch, 0, 64);
}

void right(void) {
  cudaMalloc(&scratch, 64);
  atexit(free_scratch);
  cudaMemset(scratch, 0, 64);
}
