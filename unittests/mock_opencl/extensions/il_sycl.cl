global int table[4] = {1, 2, 3, 4};

// SYCL's name for the kernel `app::Count`.
kernel void _ZTSN3app5CountE(void) { ++table[0]; }
