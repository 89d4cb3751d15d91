extern "C" __device__ void helper() {}
extern "C" __global__ void beside_helper() {}
