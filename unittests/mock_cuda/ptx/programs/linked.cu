__device__ int linked_base = 7;
static __device__ int private_value = 300;

__device__ int linked_function(int x) { return x + 2 * linked_base + private_value++; }
