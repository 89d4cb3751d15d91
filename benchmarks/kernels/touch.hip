extern "C" __global__ void touch(int* words) { words[0] = 1; }
