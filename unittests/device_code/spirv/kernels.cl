typedef struct {
  char tag;
  double weight;
  short parts[3];
} Padded;

typedef struct __attribute__((packed)) {
  char tag;
  int count;
} Packed;

typedef struct Node {
  global struct Node* next;
  float3 position;
} Node;

global int counter = 7;
global float scratch[100];
global Node root;
constant Padded table[2] = {{1, 0.5, {2, 3, 4}}, {5, 0.25, {6, 7, 8}}};

int imported(int);
int exported(int x) { return imported(x) + table[x].tag; }

int __attribute__((overloadable)) __spirv_SpecConstant(int id, int fallback);
long __attribute__((overloadable)) __spirv_SpecConstant(int id, long fallback);
bool __attribute__((overloadable)) __spirv_SpecConstant(int id, bool fallback);

kernel void nothing(void) {}

kernel void values(char a, ushort b, int c, double d, float3 e, uchar16 f, Padded g, Packed h) {}

kernel void pointers(global float* restrict out, global const float* in, constant int* lookup,
                     local float* tile, volatile global int* flag) {
  out[get_global_id(0)] = sqrt(in[0]) + counter + scratch[1];
}

kernel void images(read_only image2d_t plane, write_only image3d_t volume,
                   read_write image1d_buffer_t buffer, read_only image1d_t line,
                   read_only image1d_array_t lines, read_only image2d_array_t planes,
                   sampler_t sampler) {}

kernel __attribute__((reqd_work_group_size(8, 4, 2))) __attribute__((intel_reqd_sub_group_size(16)))
void shaped(global int* out) {
  local int tile[64];
  local double one;
  tile[get_local_id(0)] = 1;
  one = 2;
  barrier(CLK_LOCAL_MEM_FENCE);
  *out = tile[0] + one;
}

kernel __attribute__((work_group_size_hint(32, 1, 1))) void specialized(global long* out) {
  if (__spirv_SpecConstant(3, true)) *out = __spirv_SpecConstant(1, 5) + __spirv_SpecConstant(2, 6L);
}
