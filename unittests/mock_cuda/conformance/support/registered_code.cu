#include "kernels.cu"
#include "registered_code.hpp"

static unsigned* managed() { return &shared_with_host; }

static void chevrons(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  mangled<<<grid, block, shared_bytes, stream>>>(1);
}

void describe_registered_code(RegisteredCode* code) {
  *code = {(void*)noop, (void*)bounded, (void*)tiled, (void*)mangled,
           &counter,    &table,         managed,      chevrons};
}
