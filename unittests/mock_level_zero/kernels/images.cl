kernel void transpose(read_only image2d_t image, global int* values) {
  const int index = get_global_id(0);
  values[index] = read_imagei(image, (int2)(index / 4, index % 4)).x;
}
