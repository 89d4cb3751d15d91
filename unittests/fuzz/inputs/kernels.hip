// As kernels.ptx.
__device__ int counter = 7;

extern "C" __global__ void scale(float* values, float factor) {
  const unsigned long most = 1 << 16;
  const unsigned long x = __builtin_amdgcn_grid_size_x(), y = __builtin_amdgcn_grid_size_y(),
                      z = __builtin_amdgcn_grid_size_z();
  if (x > most || y > most || z > most || x * y * z > most) __builtin_trap();
  __shared__ volatile unsigned slots[1024];
  const unsigned id = __builtin_amdgcn_workitem_id_x();
  slots[id] = id;
  __builtin_amdgcn_s_barrier();
  __atomic_fetch_add(&counter, slots[0], __ATOMIC_RELAXED);
  if (id == 2) *values *= factor;
}
