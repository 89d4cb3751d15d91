int count_call(void);

kernel void call_library(global int* values) {
  if (get_global_id(0) == 0) values[0] = count_call();
}
