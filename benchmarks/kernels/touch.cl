kernel void touch(global int* words) { words[0] = 1; }
