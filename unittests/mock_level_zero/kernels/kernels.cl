typedef struct {
  int offset;
  long factor;
} Terms;

global int table[4] = {1, 2, 3, 4};

int twice(int value) { return 2 * value; }

kernel void scale(global int* values, int factor) { values[get_global_id(0)] *= factor; }

kernel void mix(global int* out, constant int* in, local int* scratch, Terms terms) {
  scratch[0] = in[0] + table[0];
  out[0] = twice(scratch[0]) * terms.factor + terms.offset;
}

__attribute__((reqd_work_group_size(8, 2, 1))) kernel void tiled(void) {}
