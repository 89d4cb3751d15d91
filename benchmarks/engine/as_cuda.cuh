// Lets nvcc compile the kernels of OpenCL C, so that both APIs run the same algorithms.
#pragma once

// The toolkit's macro expands to the word that the next one removes.
#undef __global__
#define kernel extern "C" __attribute__((__global__))
#define global
#define local __shared__
#define barrier(fences) __syncthreads()

#define ALONG(axis, name) ((axis) == 0 ? name.x : name.y)
#define get_local_id(axis) ALONG(axis, threadIdx)
#define get_local_size(axis) ALONG(axis, blockDim)
#define get_group_id(axis) ALONG(axis, blockIdx)
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))

#define atomic_add atomicAdd
#define atomic_inc(pointer) atomicAdd(pointer, 1)
