int __attribute__((overloadable)) __spirv_SpecConstant(int id, int otherwise);
void __assert_fail(constant char* claim, constant char* file, int line, constant char* function);

global int calls = 100;

int count_call(void) { return ++calls; }

kernel void add_setting(global int* values) {
  values[get_global_id(0)] += __spirv_SpecConstant(7, 3);
}

kernel void reverse(global int* values, local int* tile) {
  tile[get_local_id(0)] = values[get_global_id(0)];  // here
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void insist(global int* values) {
  if (values[get_global_id(0)] < 0) __assert_fail("value >= 0", __FILE__, __LINE__, "insist");
}
