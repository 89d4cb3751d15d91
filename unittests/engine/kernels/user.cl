int count_call(void);

kernel void call_library(global int* values) { values[0] = count_call(); }
