__global__ void clear(float* values) { values[threadIdx.x] = 0; }

extern "C" int launch(int leaks) {
  float* values = nullptr;
  if (const cudaError_t error = cudaMalloc(&values, 64)) return error;  // leaked
  clear<<<1, 16>>>(values);
  if (const cudaError_t error = cudaDeviceSynchronize()) return error;
  return leaks ? cudaSuccess : cudaFree(values);
}
