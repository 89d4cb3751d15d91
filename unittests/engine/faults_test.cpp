// Kernels that fault, hang or cannot run.
#include <atomic>
#include <csignal>
#include <thread>

#include "unittests/engine/support.hpp"

namespace engine_tests {
namespace {

struct Mistake {
  const char* name;
  const char* statement;  // legal while `bad` is 0
  const char* rule;
  const char* text;
  bool fails_command = true;
};

void PrintTo(const Mistake& mistake, std::ostream* out) { *out << mistake.name; }

constexpr const char* never_ends = "is in a loop that can never end";
constexpr const char* waits_in_vain = "nothing changes what it waits for";

constexpr Mistake mistakes[] = {
    {"Trap", "if (bad && id == 9) __builtin_trap();", "kernel-fault",
     "work-item 9 (group 1, local id 1) of kernel \"k\" traps"},
    {"Unreachable", "if (bad && id == 9) __builtin_unreachable();", "kernel-fault", "work-item 9 "},
    {"MisalignedScalar", "*(global int*)((global char*)out + 4 + bad) = 1;", "kernel-fault",
     "not aligned for its type"},
    {"MisalignedVector", "*(global int4*)(out + 4 + bad) = 1;", "kernel-fault",
     "writes 16 bytes at offset 20"},
    {"DifferentBarriers",
     "if (bad && id == 3) { barrier(CLK_LOCAL_MEM_FENCE); out[0] = 1; } "
     "else { out[id] = 2; barrier(CLK_GLOBAL_MEM_FENCE); }",
     "kernel-fault", "work-item 3 (group 0, local id 3) of kernel \"k\" waits at another barrier",
     false},
    {"BarrierBesideAReduction",
     "if (bad && id == 3) barrier(CLK_LOCAL_MEM_FENCE); else out[id] = work_group_reduce_add(id);",
     "kernel-fault", "work-item 3 (group 0, local id 3) of kernel \"k\" waits at another barrier"},
    {"SkippedBarrier", "if (id != 5 || !bad) barrier(CLK_LOCAL_MEM_FENCE);", "kernel-fault",
     "work-item 5 (group 0, local id 5) of kernel \"k\" has ended without", false},
    {"SkippedReduction", "if (id != 5 || !bad) out[id] = work_group_reduce_add(id);",
     "kernel-fault", "work-item 5 ", false},
    {"EmptyLoop", "while (bad && id == 2) {}", "deadlock", "work-item 2 "},
    {"StepOfZero", "for (int i = 0; i < 9; i += 1 - bad) out[id] += i;", "deadlock", never_ends},
    {"HalvingPastZero", "for (int i = 8; i >= 1 - bad; i /= 2) out[id] += i;", "deadlock",
     never_ends},
    {"LoopAroundABarrier", "for (int i = 8; i >= 1 - bad; i /= 2) barrier(CLK_LOCAL_MEM_FENCE);",
     "deadlock", never_ends},
    {"PlainFlag", "while (out[15] < bad) {}", "deadlock", never_ends},
    {"AtomicFlag", "while (atomic_or(out, 0) < bad) {}", "deadlock", waits_in_vain},
    {"FlagWithBackOff",
     "for (int pause = 1; atomic_or(out, 0) < bad; pause = min(2 * pause, 64)) "
     "for (volatile int i = 0; i < pause; ++i) {}",
     "deadlock", waits_in_vain},
    {"FlagSetAfterABarrier",
     "while (bad && id == 1 && !atomic_or(out, 0)) {} barrier(CLK_GLOBAL_MEM_FENCE); "
     "if (id == 0) atomic_inc(out);",
     "deadlock", "work-item 1 "},
    {"VolatileFlag", "while (((volatile global int*)out)[0] < bad) {}", "deadlock", waits_in_vain},
    {"ForgottenUnlock", "while (atomic_cmpxchg(out, 0, 1) != 0) {} if (!bad) atomic_xchg(out, 0);",
     "deadlock", "work-item 1 "},
};

class EngineMistakes : public KernelTest, public testing::WithParamInterface<Mistake> {};

TEST_P(EngineMistakes, AreReportedWithTheirLine) {
  const std::string source = std::string("kernel void k(global int* out, int bad) {\n") +
                             "int id = get_global_id(0);\n" + GetParam().statement + " // here\n}";
  cl_kernel kernel = gpu.kernel(source);
  EXPECT_EQ(gpu.run(kernel, {{16}, {8}}, gpu.zeros(16), 0), CL_COMPLETE);
  EXPECT_THAT(take_findings(), IsEmpty());
  EXPECT_EQ(gpu.run(kernel, {{16}, {8}}, gpu.zeros(16), 1) < 0, GetParam().fails_command);
  EXPECT_THAT(take_findings(),
              ElementsAre(IsKernelFinding(GetParam().rule, source, GetParam().text)));
}

INSTANTIATE_TEST_SUITE_P(, EngineMistakes, testing::ValuesIn(mistakes),
                         testing::PrintToStringParamName());

using EngineWrongKernels = KernelTest;

TEST_F(EngineWrongKernels, RecursionStopsOnlyTheKernelThatHasIt) {
  cl_program program = gpu.built(gpu.unbuilt(R"(
    int depth(int n) { return n ? 1 + depth(n - 1) : 0; }
    kernel void k(global int* out) { out[0] = depth(out[0] + 3); }
    kernel void plain(global int* out) { out[0] = 3; })"));
  cl_mem out = gpu.zeros(1);
  gpu.run(gpu.kernel_of(program), {{1}}, out);
  EXPECT_THAT(take_findings(),
              ElementsAre(IsFinding("kernel-not-run", HasSubstr("\"depth\" calls itself"))));
  EXPECT_THAT(gpu.read(out), ElementsAre(0));
  gpu.run(gpu.kernel_of(program, "plain"), {{1}}, out);
  EXPECT_THAT(gpu.read(out), ElementsAre(3));
}

TEST_F(EngineWrongKernels, ADivisionThatHasNoResultHarmsNoOther) {
  cl_mem values = gpu.buffer(Ints{0, -1, INT32_MIN, 0, 0, 0, 0, 0});
  gpu.run(gpu.kernel(R"(kernel void k(global int* v) {
      v[3] = 7 / v[0] + 7 % v[0] + v[2] / v[1] + v[2] % v[1] + LONG_MIN / v[1] + 7u / (uint)v[0];
      int4 quotients = (int4)(12) / (int4)(v[0], v[1], 3, v[0]);
      v[4] = quotients.x; v[5] = quotients.y; v[6] = quotients.z; v[7] = 1;
    })"),
          {{1}}, values);
  const Ints got = gpu.read(values);
  EXPECT_THAT(Ints(got.begin() + 5, got.end()), ElementsAre(-12, 4, 1));
}

TEST_F(EngineWrongKernels, APrivateArrayRunsUnlessNoMachineCouldHoldIt) {
  const auto with_words = [](const std::string& count) {
    return "kernel void k(global int* out) { int own[" + count + R"(];
      int id = get_global_id(0);
      own[4000000 - id] = id + 1;
      out[id] = own[4000000 - out[id] - id];
    })";
  };
  EXPECT_THAT(gpu.results_of(with_words("1 << 22"), 2, 2), ElementsAre(1, 2));
  EXPECT_THAT(take_findings(), IsEmpty());
  gpu.run(gpu.kernel(with_words("1L << 32")), {{2}}, gpu.zeros(2));
  EXPECT_THAT(take_findings(), ElementsAre(IsFinding("kernel-not-run", HasSubstr("private"))));
}

TEST_F(EngineWrongKernels, AFarIndexFailsTheCommandInEachKindOfMemory) {
  for (const std::string array : {"out", "tile", "own"}) {
    const std::string source = R"(kernel void k(global int* out, long far) {
      local int tile[4];
      int own[4] = {0};
      )" + array + R"([far] = 1; // here
      out[0] = tile[0] + own[out[1]];
    })";
    Gpu fresh;
    EXPECT_LT(fresh.run(fresh.kernel(source), {{1}}, fresh.zeros(4), cl_long{1} << 40), 0);
    EXPECT_THAT(take_findings(), ElementsAre(IsKernelFinding("out-of-bounds", source, array)));
  }
}

std::atomic<int> handled_interrupts;

TEST_F(EngineWrongKernels, CtrlCEndsALongKernelAndReachesTheProgramsHandler) {
  cl_kernel kernel = gpu.kernel(R"(kernel void k(global ulong* out) {
      for (ulong i = 0; i < 1ul << 62; ++i) out[0] = out[0] * 3 + i;
    })");
  const sighandler_t handler = [](int) { ++handled_interrupts; };
  const sighandler_t earlier = std::signal(SIGINT, handler);
  {
    const std::jthread user([](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(50)))
        raise(SIGINT);
    });
    EXPECT_LT(gpu.run(kernel, {{1}}, gpu.zeros(2)), 0);
  }
  EXPECT_GT(handled_interrupts, 0);
  EXPECT_EQ(std::signal(SIGINT, earlier), handler);
}

}  // namespace
}  // namespace engine_tests
