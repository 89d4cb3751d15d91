// The runtime's C functions, with those that NVIDIA's packaged headers do not declare to g++.
#pragma once

#include <cuda_runtime_api.h>

#pragma GCC visibility push(default)
extern "C" {
cudaError_t cudaProfilerStart();
cudaError_t cudaProfilerStop();

void** __cudaRegisterFatBinary(void* image);
void __cudaRegisterFatBinaryEnd(void** binary);
void __cudaUnregisterFatBinary(void** handle);
void __cudaRegisterFunction(void** binary, const char* stub, char*, const char* name, int, uint3*,
                            uint3*, dim3*, dim3*, int*);
void __cudaRegisterVar(void** binary, char* shadow, char*, const char* name, int, size_t, int, int);
void __cudaRegisterManagedVar(void** binary, void** pointer, char*, const char* name, int,
                              size_t size, int, int);
char __cudaInitModule(void** binary);
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void* stream);
cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub);
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream);
cudaError_t __cudaLaunchKernel_ptsz(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments,
                                    size_t shared_bytes, cudaStream_t stream);
cudaError_t cudaLaunchKernel_ptsz(const void* function, dim3 grid, dim3 block, void** arguments,
                                  size_t shared_bytes, cudaStream_t stream);
}
#pragma GCC visibility pop
