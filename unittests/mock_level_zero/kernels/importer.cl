int twice(int value);

kernel void doubler(global int* values) { values[0] = twice(values[0]); }
