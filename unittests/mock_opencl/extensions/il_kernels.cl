typedef struct {
  char tag;
  double factor;
} Settings;

int __attribute__((overloadable)) __spirv_SpecConstant(int id, int fallback);

int twice(int x) { return 2 * x; }

kernel __attribute__((reqd_work_group_size(4, 1, 1))) void scale(global int* restrict values,
                                                                 Settings settings) {
  local int tile[8];
  tile[get_local_id(0)] = values[get_global_id(0)];
  values[get_global_id(0)] = tile[get_local_id(0)] * settings.factor;
}

kernel void specialized(global int* out, read_only image2d_t picture) {
  *out = __spirv_SpecConstant(7, 5);
}
