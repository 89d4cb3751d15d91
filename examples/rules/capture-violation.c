#include <cuda_runtime_api.h>

#include "example.h"

void wrong(void) {
  cudaStream_t stream = NULL;
  cudaGraph_t graph = NULL;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaStreamSynchronize(stream);  // A capturing stream runs nothing, so it cannot be waited for.
  cudaStreamEndCapture(stream, &graph);
  if (graph) cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}

void right(void) {
  cudaStream_t stream = NULL;
  cudaGraph_t graph = NULL;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaStreamEndCapture(stream, &graph);
  cudaStreamSynchronize(stream);
  if (graph) cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}
