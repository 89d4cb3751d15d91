kernel void scale(global int* values, int factor) { values[get_global_id(0)] *= factor; }

kernel void sample(read_only image2d_t image, sampler_t sampler, local int* scratch) {}

#ifdef AS_SPIRV
global int counter[64] = {7};

int __spirv_SpecConstant(int id, int otherwise) __attribute__((overloadable));

kernel void count(void) { counter[0] += __spirv_SpecConstant(1, 1); }
#endif
