// Of these functions, radians comes from libclc.
kernel void sines(global float* values) {
  const size_t i = get_global_id(0);
  values[i] = sin(radians((float)i));  // overrun
}
