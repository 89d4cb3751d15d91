struct Range {
  float* first;
  int count;
  double weight;
};

__device__ int counter = 7;
__device__ int zeros[4];

extern "C" __global__ void scale(float* values, float factor) {
  values[__builtin_amdgcn_workitem_id_x()] *= factor + counter + zeros[1];
}

extern "C" __global__ void weigh(char tag, Range range) { range.first[tag] *= range.weight; }

extern "C" __global__ void nothing() {}

extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(1, 128))) void tile(int* out) {
  __shared__ volatile int cache[4096];
  cache[*out] = 1;
  *out = cache[1];
}

namespace blas {
template <typename T>
__global__ void clear(T* value) {
  *value = 0;
}
template __global__ void clear<int>(int*);
}  // namespace blas
