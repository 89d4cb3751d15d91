// Races between the work-items of one launch.
#include "unittests/engine/support.hpp"

namespace engine_tests {
namespace {

struct Sharing {
  const char* name;
  const char* body;  // legal while `bad` is 0
  const char* text;
};

void PrintTo(const Sharing& sharing, std::ostream* out) { *out << sharing.name; }

// Two groups of 64. The word that is awaited is set by the last work-item.
constexpr Sharing sharings[] = {
    {"SumWithoutAtomics", "if (bad) v[0] += id + 1; else atomic_add(v, id + 1);",
     "work-item 1 (group 0, local id 1) of kernel \"k\" reads 4 bytes at offset 0"},
    {"Neighbour", "int x = v[id + bad]; v[id] = x + 1;",
     "which work-item 0 (group 0, local id 0) reads"},
    {"BytesOfOneWord", "((global char*)v)[id >> bad] = id;", "writes 1 byte at offset 0"},
    {"AcrossGroups", "v[bad ? lid : id] = id;", "work-item 64 (group 1, local id 0)"},
    {"BarrierDoesNotOrderGroups", "v[id] = 1; barrier(3); w[id] = v[id ^ (bad ? 64 : 1)];",
     "(group 1, "},
    {"LocalWrite", "l[lid] = id; if (!bad) barrier(3); v[id] = l[63 - lid];",
     "local variable \"l\""},
    {"LocalReuse",
     "l[lid] = id; barrier(3); v[id] = l[63 - lid]; if (!bad) barrier(3); l[lid] = 0;",
     "which work-item 31 (group 0, local id 31) writes"},
    {"SameValue", "v[0] = 5 + bad * id;", "writes 4 bytes at offset 0"},
    {"SameValueAndThenRead", "if (!bad || lid == 63) l[0] = 5; v[id] = l[bad ? 0 : v[id]];",
     "local variable \"l\""},
    {"SubGroupBarrier", "l[lid] = id; sub_group_barrier(3); v[id] = l[lid ^ (bad ? 32 : 1)];",
     "reads 4 bytes"},
    {"WriteAfterAllHaveRead",
     "if (lid == 0) l[0] = 1; barrier(3); v[id] = l[0]; if (bad) sub_group_barrier(3); else "
     "barrier(3); if (lid == 0) l[0] = 2;",
     "which work-item 63 (group 0, local id 63) reads"},
    {"CountersReadTooEarly",
     "l[lid] = 0; barrier(3); atomic_inc(&l[id % 3]); if (!bad) barrier(3); v[id] = l[lid];",
     "atomically accesses"},
    {"CountersClearedTooLate", "l[lid] = 0; if (!bad) barrier(3); atomic_inc(&l[63 - lid]);",
     "local variable \"l\""},
    {"CounterClearedByItsFirstUser", "if (lid == 0) l[0] = 0; if (!bad) barrier(3); atomic_inc(l);",
     "local variable \"l\""},
    {"SumClearedByOneGroup",
     "if (id == 0) v[0] = 0; barrier(3); if (bad || id < 64) atomic_inc(v);",
     "which work-item 0 (group 0, local id 0) writes"},
    {"FirstGuessOfCompareAndSwap",
     "int old = v[0], seen; do { seen = old; if (bad) v[0] = id + 1; else old = atomic_cmpxchg(v, "
     "seen, seen + 2); } while (old != seen);",
     "offset 0"},
    {"Lock",
     "for (bool done = false; !done;) if (atomic_cmpxchg(w, 0, 1) == 0) { v[0] += 1; "
     "atomic_xchg(w, 0); done = true; } if (bad) v[1] += 1;",
     "offset 4"},
    {"VolatileFlagWithFence",
     "volatile global int* flag = w; if (id == 127) { v[0] = 7; if (!bad) "
     "mem_fence(CLK_GLOBAL_MEM_FENCE); *flag = 1; } if (id == 0) { while (!*flag) {} v[1] = v[0]; "
     "}",
     "which work-item 127 (group 1, local id 63) writes"},
    {"ReleaseAndAcquire",
     "global atomic_int* flag = (global atomic_int*)w; if (id == 127) { v[0] = 7; if (bad) "
     "atomic_store_explicit(flag, 1, memory_order_relaxed, memory_scope_device); else "
     "atomic_store_explicit(flag, 1, memory_order_release, memory_scope_device); } if (id == 0) { "
     "while (!atomic_load_explicit(flag, memory_order_acquire, memory_scope_device)) {} v[1] = "
     "v[0]; }",
     "work-item 0 (group 0, local id 0) of kernel \"k\" reads"},
    {"WrittenAfterTheFlag",
     "if (id == 0) { if (!bad) v[0] = 7; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_xchg(w, 1); if "
     "(bad) v[0] = 8; } if (id == 127) { while (!atomic_or(w, 0)) {} v[1] = v[0]; }",
     "work-item 127 "},
    {"LastGroupSums",
     "v[id] = id; if (!bad) barrier(3); if (lid == 0 && atomic_inc(w) == 1) w[1] = v[5];",
     "offset 20"},
    {"VolatileEarlyExit",
     "volatile global int* found = v; if (!*found && id > 9) *found = id; if (bad) w[0] = id;",
     "its argument \"w\""},
    {"LockstepThatIsNotThere",
     "volatile local int* s = l; s[lid] = 1; barrier(3); int x = s[lid ^ 1]; if (!bad) barrier(3); "
     "s[lid] += x;",
     "local variable \"l\""},
};

class EngineSharing : public KernelTest, public testing::WithParamInterface<Sharing> {};

TEST_P(EngineSharing, IsARaceOnlyWhenNothingOrdersIt) {
  const std::string source =
      std::string("kernel void k(global int* v, global int* w, int bad) {\n") +
      "local int l[64]; int id = get_global_id(0), lid = get_local_id(0);\n" + GetParam().body +
      " // here\n}";
  cl_kernel kernel = gpu.kernel(source);
  EXPECT_EQ(gpu.run(kernel, {{128}, {64}}, gpu.zeros(129), gpu.zeros(128), 0), CL_COMPLETE);
  EXPECT_THAT(take_findings(), IsEmpty());
  EXPECT_EQ(gpu.run(kernel, {{128}, {64}}, gpu.zeros(129), gpu.zeros(128), 1), CL_COMPLETE);
  EXPECT_THAT(take_findings(),
              ElementsAre(IsKernelFinding("kernel-race", source, GetParam().text)));
}

INSTANTIATE_TEST_SUITE_P(, EngineSharing, testing::ValuesIn(sharings),
                         testing::PrintToStringParamName());

using EngineRaceReports = KernelTest;

TEST_F(EngineRaceReports, HaveBothLinesAndWorkItems) {
  gpu.run(gpu.kernel("kernel void k(global int* v) {\n"
                     "if (get_global_id(0) == 3 && get_global_id(1) == 1) v[0] = 1;\n"
                     "if (get_global_id(0) == 2 && get_global_id(1) == 5) v[1] = v[0];\n}"),
          {{4, 8}, {2, 2}}, gpu.zeros(2));
  const std::vector<gpumock::Finding> found = take_findings();
  ASSERT_THAT(
      found,
      ElementsAre(IsFinding(
          "kernel-race",
          AllOf(HasSubstr("work-item (2, 5) (group (1, 2), local id (0, 1)) of"),
                HasSubstr("which work-item (3, 1) (group (1, 0), local id (1, 1)) writes")))));
  EXPECT_EQ(found[0].stacks.at(0).frames.at(0).line, 3);
  EXPECT_EQ(found[0].stacks.at(1).label, "the other access");
  EXPECT_EQ(found[0].stacks.at(1).frames.at(0).line, 2);
}

TEST_F(EngineRaceReports, SeeOneBufferBehindTwoArguments) {
  cl_kernel shift = gpu.kernel(
      "kernel void k(global int* to, global const int* from) { to[get_global_id(0)] = "
      "from[get_global_id(0) + 1]; }");
  cl_mem one = gpu.buffer(counting(9));
  gpu.run(shift, {{8}}, gpu.zeros(8), one);
  EXPECT_THAT(take_findings(), IsEmpty());
  gpu.run(shift, {{8}}, one, one);
  EXPECT_THAT(take_findings(), ElementsAre(IsFinding("kernel-race")));
}

TEST_F(EngineRaceReports, CoverImages) {
  cl_kernel paint = gpu.kernel(
      "kernel void k(write_only image2d_t to, int bad) { int id = get_global_id(0); "
      "write_imagef(to, (int2)(id >> bad, 0), (float4)id); }");
  cl_mem image = gpu.image(4, 1, std::vector<float>(16));
  gpu.run(paint, {{4}}, image, 0);
  EXPECT_THAT(take_findings(), IsEmpty());
  gpu.run(paint, {{4}}, image, 1);
  EXPECT_THAT(take_findings(), ElementsAre(IsFinding("kernel-race")));
}

// It is long enough for optimised code, and for all processors.
TEST_F(EngineRaceReports, ReachAcrossALongLaunch) {
  constexpr int count = 1 << 20;
  cl_kernel late = gpu.kernel(R"(kernel void k(global int* v, int victim) {
    int id = get_global_id(0), x = id;
    for (int i = 0; i < 24; ++i) x = x * 3 + (x >> 7);
    v[id == get_global_size(0) - 1 ? victim : id] = x | 1; })");
  cl_mem words = gpu.zeros(count);
  gpu.run(late, {{count}, {64}}, words, count - 1);
  EXPECT_THAT(take_findings(), IsEmpty());
  gpu.run(late, {{count}, {64}}, words, count / 2);
  EXPECT_THAT(take_findings(),
              ElementsAre(IsFinding("kernel-race", HasSubstr("which work-item 524288 "))));
}

}  // namespace

}  // namespace engine_tests
