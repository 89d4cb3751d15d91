// The runtime's C functions, with those that NVIDIA's packaged headers do not declare to g++.
#pragma once

#include <cuda_runtime_api.h>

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

namespace gpumock::cudart {

template <typename R, typename... Arguments>
R result_of(R (*)(Arguments...));

}  // namespace gpumock::cudart

// Defines `name` and its twin, if it has one, with DEFINE(id, label, per_thread, ...).
#define WITH_TWIN_none(DEFINE, name, ...) DEFINE(export_##name, #name, false, __VA_ARGS__)
#define WITH_TWIN_ptsz(DEFINE, name, ...) \
  WITH_TWIN_none(DEFINE, name, __VA_ARGS__) DEFINE(twin_##name, #name "_ptsz", true, __VA_ARGS__)
#define WITH_TWIN_ptds(DEFINE, name, ...) \
  WITH_TWIN_none(DEFINE, name, __VA_ARGS__) DEFINE(twin_##name, #name "_ptds", true, __VA_ARGS__)
