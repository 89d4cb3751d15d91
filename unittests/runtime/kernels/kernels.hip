// kernels.cl for HIP, in clang's built-ins.

__device__ static unsigned global_x() {
  return __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() +
         __builtin_amdgcn_workitem_id_x();
}

extern "C" __global__ void scale(int* values, int factor) { values[global_x()] *= factor; }

extern __shared__ int scratch[];

extern "C" __global__ void group_sizes(int* out) {
  if (global_x() != 0 || __builtin_amdgcn_workgroup_id_y() != 0) return;
  if (__builtin_amdgcn_workitem_id_y() != 0) return;
  scratch[0] = __builtin_amdgcn_workgroup_size_x();
  scratch[1] = __builtin_amdgcn_workgroup_size_y();
  out[0] = scratch[0];
  out[1] = scratch[1];
}

struct Affine {
  signed char sign;
  int factor;
  long offset;
  short last;
};

extern "C" __global__ void affine(int* values, Affine map) {
  int& value = values[global_x()];
  value = map.sign * map.factor * value + static_cast<int>(map.offset) + map.last;
}
