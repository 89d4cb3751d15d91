int twice(int x);
kernel void caller(global int* value) { *value = twice(*value); }
