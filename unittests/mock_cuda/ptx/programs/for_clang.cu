// For clang with no toolkit. Each thread's word becomes 1000 more than the sum of all words.
#define DEVICE __attribute__((device))

struct Pair {
  unsigned first, second;
};

DEVICE unsigned base = 1000;

DEVICE __attribute__((noinline)) Pair swapped(Pair pair) { return {pair.second, pair.first}; }

extern "C" __attribute__((global)) void k(unsigned* words) {
  __attribute__((shared)) unsigned sums[2];
  const unsigned id = __nvvm_read_ptx_sreg_tid_x();
  unsigned sum = swapped({0, words[id]}).first;
  for (int distance = 1; distance < 32; distance *= 2)
    sum += __nvvm_shfl_sync_bfly_i32(~0U, sum, distance, 31);
  if (id % 32 == 0) sums[id / 32] = sum;
  __syncthreads();
  words[id] = base + sums[0] + sums[1];
}
