// The suite's kernels, for OpenCL and Level Zero. The other files here have the same ones.

kernel void scale(global int* values, int factor) { values[get_global_id(0)] *= factor; }

kernel void group_sizes(global int* out, local int* scratch) {
  if (get_global_id(0) != 0 || get_global_id(1) != 0) return;
  scratch[0] = get_local_size(0);
  scratch[1] = get_local_size(1);
  out[0] = scratch[0];
  out[1] = scratch[1];
}

typedef struct {
  char sign;
  int factor;
  long offset;
  short last;
} Affine;

kernel void affine(global int* values, Affine map) {
  const size_t index = get_global_id(0);
  values[index] = map.sign * map.factor * values[index] + (int)map.offset + map.last;
}
