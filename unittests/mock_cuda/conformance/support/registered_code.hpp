// The kernels and variables that nvcc's start-up code registers with the runtime.
#pragma once
#include <cuda_runtime_api.h>

struct RegisteredCode {
  const void *noop, *bounded, *tiled, *mangled;
  const void *counter, *table;
  unsigned* (*managed)();
  void (*chevrons)(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream);
};

// Null if there was no nvcc.
extern "C" [[gnu::weak]] void describe_registered_code(RegisteredCode* code);
