// Kernels of the same kinds as those of tuned.cl, which were not looked at while tuning.
#define PARAMETERS global const float* a, global const float* b, global const int* keys, global float* out, int side

kernel void stencil(PARAMETERS) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x == 0 || y == 0 || x == side - 1 || y == side - 1) return;
  const int i = y * side + x;
  out[i] = 0.2f * (a[i] + a[i - 1] + a[i + 1] + a[i - side] + a[i + side]);
}

kernel void tiled_transpose(PARAMETERS) {
  local float tile[16][17];
  const int x = get_local_id(0), y = get_local_id(1);
  tile[y][x] = a[get_global_id(1) * side + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(get_group_id(0) * 16 + y) * side + get_group_id(1) * 16 + x] = tile[x][y];
}

kernel void group_scan(PARAMETERS) {
  local float sums[256];
  const uint own = get_local_id(0);
  sums[own] = a[get_global_id(0)];
  for (uint reach = 1; reach < 256; reach *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const float earlier = own >= reach ? sums[own - reach] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[own] += earlier;
  }
  out[get_global_id(0)] = sums[own];
}

kernel void local_histogram(PARAMETERS) {
  local int bins[256];
  bins[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&bins[keys[get_global_id(0)] & 63]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) < 64) atomic_add((global int*)out + get_local_id(0), bins[get_local_id(0)]);
}

kernel void collatz(PARAMETERS) {
  const size_t i = get_global_id(0);
  int steps = 0;
  for (ulong n = i + 1; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  out[i] = steps;
}

kernel void sparse_product(PARAMETERS) {
  const int row = get_global_id(0);
  if (row >= side * side / 16) return;
  float sum = 0;
  for (int at = row * 16; at < row * 16 + 8 + keys[row] % 9; ++at) sum += a[at] * b[keys[at]];
  out[row] = sum;
}

#ifndef __CUDACC__
kernel void image_rotation(PARAMETERS, read_only image2d_t image) {
  const sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
  const float2 at = (float2)(get_global_id(0), get_global_id(1)) / side;
  const float4 color = read_imagef(image, smooth, (float2)(0.8f * at.x - 0.6f * at.y, 0.6f * at.x + 0.8f * at.y));
  out[get_global_id(1) * side + get_global_id(0)] = color.x + color.w;
}
#endif
