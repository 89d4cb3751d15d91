// The kernels that the engine was tuned on. Each gets `side` x `side` elements in each buffer: `a`
// and `b` hold numbers from 0 to 1, and `keys` holds random indices.
#define PARAMETERS global const float* a, global const float* b, global const int* keys, global float* out, int side

kernel void saxpy(PARAMETERS) {
  const int i = get_global_id(0);
  if (i < side * side) out[i] = 0.5f * a[i] + b[i];
}

kernel void tiled_product(PARAMETERS) {
  local float left[16][16];
  local float right[16][16];
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int start = 0; start < side; start += 16) {
    left[y][x] = a[row * side + start + x];
    right[y][x] = b[(start + y) * side + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * side + column] = sum;
}

kernel void tree_sum(PARAMETERS) {
  local float sums[256];
  const int own = get_local_id(0);
  sums[own] = a[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int half_ = get_local_size(0) / 2; half_ > 0; half_ /= 2) {
    if (own < half_) sums[own] += sums[own + half_];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (own == 0) out[get_group_id(0)] = sums[0];
}

kernel void histogram(PARAMETERS) {
  atomic_inc((global int*)out + keys[get_global_id(0)] % 256);
}

kernel void mandelbrot(PARAMETERS) {
  const int column = get_global_id(0), row = get_global_id(1);
  const float real = column * (2.5f / side) - 2, imaginary = row * (2.5f / side) - 1.25f;
  float x = 0, y = 0;
  int steps = 0;
  while (steps < 100 && x * x + y * y < 4) {
    const float next_x = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next_x;
    ++steps;
  }
  out[row * side + column] = steps;
}

kernel void gather(PARAMETERS) {
  const size_t i = get_global_id(0);
  out[i] = a[keys[i]] + b[i];
}

#ifndef __CUDACC__
kernel void image_blur(PARAMETERS, read_only image2d_t image) {
  const sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) sum += read_imagef(image, edge, at + (int2)(x, y));
  }
  out[at.y * side + at.x] = (sum.x + sum.y + sum.z + sum.w) / 36;
}
#endif
