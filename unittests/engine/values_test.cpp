// A few answers from each family of built-in functions.
#include <fmt/core.h>

#include <array>

#include "unittests/engine/support.hpp"

namespace engine_tests {
namespace {

class EngineValues : public KernelTest {
 protected:
  // Each must hold for every work-item. `zero` and `one` keep the compiler from working them out.
  void expect_true(const std::vector<std::string>& claims, const std::string& preparation = "",
                   const Range& range = {{1}}) {
    std::string source = R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
      #define NEAR(x, y) (fabs((double)(x) - (y)) <= 1e-6 * fabs(y))
      kernel void k(global int* refuted, global int* memory, image2d_t image, int zero, float one) {
        int id = get_global_linear_id(), lid = get_local_linear_id();
      )" + preparation;
    for (std::size_t index = 0; index < claims.size(); ++index)
      source += fmt::format("\nif (!({})) atomic_inc(&refuted[{}]);", claims[index], index);
    cl_mem refuted = gpu.zeros(claims.size());
    check(gpu.run(gpu.kernel(source + '}'), range, refuted, gpu.buffer(counting(64)),
                  gpu.image(2, 2, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}), 0,
                  1.0F));
    const Ints counts = gpu.read(refuted);
    for (std::size_t index = 0; index < claims.size(); ++index)
      EXPECT_EQ(counts[index], 0) << claims[index];
  }
};

TEST_F(EngineValues, WorkItems) {
  expect_true({"get_work_dim() == 2", "get_global_size(0) == 10 && get_global_size(2) == 1",
               "get_num_groups(0) == 3 && get_enqueued_local_size(0) == 4",
               "get_local_size(0) == (get_group_id(0) == 2 ? 2 : 4)",
               "get_global_id(1) == 7 + 3 * get_group_id(1) + get_local_id(1)",
               "id == get_global_id(0) - 5 + 10 * (get_global_id(1) - 7)",
               "lid == get_local_id(0) + get_local_size(0) * get_local_id(1)",
               "get_global_offset(zero + 1) == 7", "get_global_id(zero + 9) == 0",
               "get_local_size(zero + 9) == 1"},
              "", {{10, 6}, {4, 3}, {5, 7}});
}

TEST_F(EngineValues, Integers) {
  expect_true(
      {"abs(INT_MIN + zero) == 0x80000000u", "abs_diff(INT_MIN + zero, INT_MAX) == UINT_MAX",
       "add_sat((char)(100 + zero), (char)100) == 127", "hadd(INT_MAX + zero, INT_MAX) == INT_MAX",
       "mul_hi(LONG_MIN + zero, 4L) == -2",
       "mad_sat(LONG_MAX + zero, 2L, LONG_MIN) == LONG_MAX - 1",
       "clz(zero) == 32 && ctz(zero + 8) == 3", "rotate((uchar)(0x81 + zero), (uchar)9) == 3",
       "upsample((short)(zero - 1), (ushort)2) == -65534", "mad24(zero - 3, 5, 1) == -14",
       "all(popcount((int3)(zero, 7, -1)) == (int3)(0, 3, 32))", "(1 << (zero + 33)) == 2"});
}

TEST_F(EngineValues, Mathematics) {
  expect_true(
      {"NEAR(sin(one), 0.8414709848)", "NEAR(cos(1e6f * one), 0.9367521275)", "NEAR(exp(one), M_E)",
       "NEAR(log2(10 * one), 3.3219280949)", "pown(2 * one, -2) == 0.25f",
       "NEAR(pow(2 * one, 0.5f), M_SQRT2)", "NEAR(atan2(one, -one), 0.75 * M_PI)",
       "fabs(tgamma(5.0 * one) - 24) < 1e-13", "NEAR(cbrt((float3)(27 * one)).z, 3.0)",
       "frexp(12 * one, &exponent) == 0.75f && exponent == 4",
       "fract(-1.25f * one, &whole) == 0.75f && whole == -2", "fmod(7 * one, 4.0f) == 3",
       "rint(2.5f * one) == 2 && round(2.5f * one) == 3", "isnan(sqrt(-one))",
       "fmax(NAN, one) == 1", "nextafter(one, 2.0f) == 1 + FLT_EPSILON",
       "sqrt((half)(9 * one)) == 3", "(half)(2049 * one) == 2048"},
      "int exponent; float whole;");
}

TEST_F(EngineValues, CommonAndGeometricFunctions) {
  expect_true({"clamp(5 * one, 0.0f, 2.0f) == 2", "mix(one, 5.0f, 0.25f) == 2",
               "smoothstep(0.0f, 2.0f, one) == 0.5f",
               "sign(-3 * one) == -1 && step(2.0f, one) == 0", "NEAR(degrees(one), 180 / M_PI)",
               "dot((float3)(one, 2, 3), (float3)(4, 5, 6)) == 32",
               "all(cross((float3)(one, 0, 0), (float3)(0, 1, 0)) == (float3)(0, 0, 1))",
               "NEAR(length((float2)(3e30f * one, 4e30f)), 5e30)",
               "NEAR(normalize((float2)(3 * one, 4)).y, 0.8)"});
}

TEST_F(EngineValues, RelationsAndShuffles) {
  expect_true(
      {"isless(one, 2.0f) == 1 && isless((float2)(one), (float2)(2)).y == -1",
       "isunordered(one, NAN) && signbit(-0.0f * one) && !isnormal(FLT_MIN / 2 * one)",
       "any((int2)(zero, -1)) && !all((int2)(zero + 1, -1))",
       "select(1, 2, zero + 1) == 2 && select((int2)(1), (int2)(2), (int2)(zero + 1)).x == 1",
       "bitselect(0xf0, 0x0f, zero + 0x3c) == 0xcc",
       "all(shuffle2((int2)(1, 2), (int2)(3, 4), (uint2)(zero + 7, 0)) == (int2)(4, 1))"});
}

TEST_F(EngineValues, ConversionsAndVectorsInMemory) {
  expect_true(
      {"convert_uchar_sat(300 * one) == 255 && convert_int_sat(NAN * one) == 0",
       "convert_int_rtn(-0.5f * one) == -1 && convert_int_rte(1.5f * one) == 2",
       "convert_float_rtp(zero + 16777217) == 16777218.0f",
       "convert_float_rtz(ULONG_MAX + zero) < 0x1p64f", "as_int(one) == 0x3f800000",
       "all(vload3(1, memory + 1) == (int3)(4, 5, 6))", "memory[10] == -1 && memory[11] == 11",
       "vload_half(0, (global half*)memory) == 2050"},
      "vstore3((int3)(-1), 0, memory + 8); vstore_half_rtp(2049 * one, 0, (global half*)memory);");
}

TEST_F(EngineValues, Atomics) {
  expect_true({"memory[0] == 64", "memory[1] == 63", "memory[2] == -63", "memory[3] == 3 + 2 * 64",
               "memory[4] == 4 + 64", "tally == -64"},
              R"(local int tally;
                 if (lid == 0) tally = 0;
                 barrier(CLK_LOCAL_MEM_FENCE);
                 global atomic_int* c11 = (global atomic_int*)memory;
                 atomic_inc(memory); atomic_max(memory + 1, id); atomic_fetch_min(c11 + 2, -id);
                 atomic_fetch_add_explicit(c11 + 3, 2, memory_order_relaxed, memory_scope_work_group);
                 for (int seen = 0; !atomic_compare_exchange_weak(c11 + 4, &seen, seen + 1);) {}
                 atomic_dec(&tally);
                 barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);)",
              {{64}, {64}});
}

TEST_F(EngineValues, GroupsAndSubGroups) {
  expect_true(
      {"work_group_reduce_add(lid) == 40 * 39 / 2", "work_group_scan_exclusive_add(1) == lid",
       "work_group_broadcast(id, 3) == id - lid + 3", "work_group_any(lid == 39)",
       "get_num_sub_groups() == 2 && get_sub_group_size() == (lid < 32 ? 32 : 8)",
       "sub_group_reduce_max(lid * one) == (lid < 32 ? 31 : 39)",
       "sub_group_scan_inclusive_add(1L) == lid % 32 + 1",
       "sub_group_broadcast(lid, 2) == lid / 32 * 32 + 2",
       "!sub_group_all(lid < 35) == (lid >= 32)", "tile[lid % 8] == 2 * (lid % 8)"},
      R"(local int tile[8];
                 event_t copied = async_work_group_strided_copy(tile, memory, 8, 2, 0);
                 wait_group_events(1, &copied);)",
      {{80}, {40}});
}

TEST_F(EngineValues, AddressSpaces) {
  expect_true(
      {"to_global(any[0]) == memory && !to_local(any[0]) && !to_private(any[0])",
       "to_local(any[1]) == &shared && !to_global(any[1])",
       "to_private(any[2]) == &own && !to_global(any[2])",
       "any[zero][3] + *any[zero + 1] + *any[zero + 2] == 123"},
      "local int shared; shared = 20; int own = 100; int* any[] = {memory, &shared, &own};");
}

TEST_F(EngineValues, Images) {
  expect_true({"all(get_image_dim(image) == 2) && get_image_channel_order(image) == CLK_RGBA",
               "read_imagef(image, (int2)(1, zero)).y == 6",
               "read_imagef(image, border, (int2)(2, zero)).x == 0",
               "read_imagef(image, repeats, (float2)(1.25f * one, -0.25f)).x == 9",
               "read_imagef(image, blends, (float2)(one, one)).x == 7"},
              R"(const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
                 const sampler_t repeats = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
                 const sampler_t blends = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;)");
}

TEST_F(EngineValues, PrintfWritesInTheOrderOfTheWorkItems) {
  cl_kernel kernel = gpu.kernel(R"(kernel void k() {
      int id = get_global_id(0);
      printf("%d %5.2f %s %#lx %v2hld %c%%\n", id, id + 0.5f, "text", 1ul << 40, (int2)(id, -1), 'a' + id);
    })");
  testing::internal::CaptureStdout();
  gpu.run(kernel, {{2}});
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "0  0.50 text 0x10000000000 0,-1 a%\n1  1.50 text 0x10000000000 1,-1 b%\n");
}

// It runs for long enough to be optimised on the way, between one work-item and the next.
TEST_F(EngineValues, ALongGroupKeepsItsVariablesAcrossBarriers) {
  constexpr cl_uint items = 64;
  constexpr cl_uint rounds = 6000;
  const Ints got = gpu.results_of(fmt::format(R"(kernel void k(global uint* out) {{
      local uint tile[{0}];
      uint id = get_local_id(0), own[8] = {{id}}, sum = 0, shared = 1;
      for (uint round = 0; round < {1}; ++round) {{
        for (uint i = 1; i < 8; ++i) own[i] += own[i - 1] ^ shared;
        tile[id] = own[round % 8];
        barrier(CLK_LOCAL_MEM_FENCE);
        sum = sum * 3 + tile[(id + round) % {0}];
        shared = shared * 5 + round;
        barrier(CLK_LOCAL_MEM_FENCE);
      }}
      out[id] = sum;
    }})",
                                              items, rounds),
                                  items, items);

  std::vector<std::array<cl_uint, 8>> own(items);
  for (cl_uint id = 0; id < items; ++id) own[id][0] = id;
  std::vector<cl_uint> sums(items);
  for (cl_uint round = 0, shared = 1; round < rounds; shared = shared * 5 + round++) {
    for (auto& its : own) {
      for (std::size_t i = 1; i < its.size(); ++i) its[i] += its[i - 1] ^ shared;
    }
    for (cl_uint id = 0; id < items; ++id)
      sums[id] = sums[id] * 3 + own[(id + round) % items][round % 8];
  }
  EXPECT_EQ(got, Ints(sums.begin(), sums.end()));
}

TEST_F(EngineValues, EachWorkItemHasItsOwnCopyOfAStructArgument) {
  struct Mixed {
    cl_char small;
    cl_long large;
    cl_int list[3];
  };
  cl_mem out = gpu.zeros(3);
  gpu.run(gpu.kernel(R"(typedef struct { char small; long large; int list[3]; } Mixed;
    kernel void k(global int* out, char first, Mixed m, short4 last) {
      int id = get_global_id(0);
      m.list[id] += first + m.small + (m.large >> 32) + last.w;
      out[id] = m.list[0] + m.list[1] + m.list[2];
    })"),
          {{3}}, out, cl_char{-1}, Mixed{2, cl_long{30} << 32, {100, 200, 300}},
          cl_short4{{0, 0, 0, 4000}});
  EXPECT_THAT(gpu.read(out), Each(4631));
}

}  // namespace
}  // namespace engine_tests
