// A range may be any size, so a launch that would take long fails at its first work-item instead.
static void fail_if_long(void) {
  const size_t most = 4096;
  const size_t x = get_global_size(0), y = get_global_size(1), z = get_global_size(2);
  if (x > most || y > most || z > most || x * y * z > most) *(volatile global int*)0 = 0;
}

kernel void scale(global int* values, int factor) {
  fail_if_long();
  values[get_global_id(0)] *= factor;
}

kernel void sample(read_only image2d_t image, sampler_t sampler, local int* scratch) {
  fail_if_long();
  scratch[get_local_id(0)] = read_imagei(image, sampler, (int2)((int)get_global_id(0), 0)).x;
}

#ifdef AS_SPIRV
global int counter[64] = {7};

int __spirv_SpecConstant(int id, int otherwise) __attribute__((overloadable));

kernel void count(void) {
  fail_if_long();
  counter[0] += __spirv_SpecConstant(1, 1);
}
#endif
