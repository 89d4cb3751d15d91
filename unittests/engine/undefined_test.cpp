// Results that depend on bytes which nothing wrote.
#include "unittests/engine/support.hpp"

namespace engine_tests {
namespace {

constexpr std::size_t ints = 64;

class EngineUndefined : public KernelTest {
 protected:
  cl_mem unwritten(std::size_t count = ints) {
    return gpu.keep(clCreateBuffer(gpu.context, 0, count * sizeof(int), nullptr, nullptr),
                    clReleaseMemObject);
  }

  // Its first `count` ints are ones.
  cl_mem written_up_to(std::size_t count, std::size_t size = ints) {
    cl_mem memory = unwritten(size);
    fill(memory, 0, count);
    return memory;
  }

  void fill(cl_mem memory, std::size_t first, std::size_t count) const {
    const int one = 1;
    check(clEnqueueFillBuffer(gpu.queue, memory, &one, sizeof one, first * sizeof one,
                              count * sizeof one, 0, nullptr, nullptr));
  }

  void copy(cl_mem from, cl_mem to) const {
    check(clEnqueueCopyBuffer(gpu.queue, from, to, 0, 0, ints * sizeof(int), 0, nullptr, nullptr));
  }

  std::vector<gpumock::Finding> findings_on_fetching(cl_mem memory) const {
    EXPECT_THAT(take_findings(), IsEmpty());
    gpu.read(memory);
    return take_findings();
  }

  cl_kernel add_one() {
    return gpu.kernel(
        "kernel void k(global int* to, global int* from) { to[get_global_id(0)] = "
        "from[get_global_id(0)] + 1; }");
  }
};

struct Flow {
  const char* name;
  const char* body;  // the upper half of `in` is unwritten, and matters only if `bad` is 1
  const char* text = "its argument \"in\"";
};

void PrintTo(const Flow& flow, std::ostream* out) { *out << flow.name; }

constexpr Flow flows[] = {
    {"Sum", "out[id] = in[id / 2 + 32 * bad] + 1;", "reads 4 bytes at offset 128"},
    {"LastElementOnly", "out[id] = 3 * in[min(id, 31 + bad)] + 1;", "work-item 32 "},
    {"Copy", "out[id] = in[id % (32 + 32 * bad)];"},
    {"Selected", "out[id] = select(7, in[id] * 3, id < 32 + bad);"},
    {"Masked", "out[id] = (in[id] & (id < 32 || bad ? -1 : 0)) + 2;"},
    {"Overwritten", "out[id] = in[id] + 1; barrier(3); if (!bad) out[63 - id] = 0;"},
    {"Branch", "out[id] = 0; if (in[id] > 9 && (bad || id < 32)) out[id] = 1;"},
    {"Index", "int x = in[in[id] + 1]; out[id] = id < 32 || bad ? x : 0;"},
    {"LoopCount",
     "int x = 0; for (int i = in[id / 2 + 32 * bad]; i > 0; --i) x = x * x + i; out[id] = x;"},
    {"Maximum", "out[id] = max(in[id / 2 + 32 * bad], 5);"},
    {"MaximumOfHugeNumbers", "out[id] = max(in[id / 2 + 32 * bad], 2147483000);"},
    {"Flag", "out[id] = in[id / 2 + 32 * bad] == 1 ? 5 : 6;"},
    {"RealTimesZero", "out[id] = as_int(as_float(in[id / 2 + 32 * bad]) * (bad / 2) + 1);"},
    {"Difference", "out[id] = in[id % 31 + 32 * bad] - in[id % 31 + 1 + 32 * bad] + 1;"},
    {"Reals", "out[id] = as_int(as_float(in[id / 2 + 32 * bad]) * 0.5f + 1);"},
    {"Atomics", "atomic_inc(&in[31 + bad]); barrier(3); out[id] = in[31 + bad];",
     "atomically accesses"},
    {"WrittenFirst", "if (!bad) in[id] = id; barrier(3); out[id] = in[63 - id] + 1;"},
    {"ThroughLocalMemory", "l[id] = in[id]; barrier(3); out[id] = l[id % (32 + bad)] + 1;"},
    {"ThroughAShuffle", "out[id] = work_group_broadcast(in[id] + 1, 31 + bad);"},
    {"LocalCounters",
     "if (!bad) l[id] = 0; barrier(3); atomic_inc(&l[id % 4]); barrier(3); out[id] = l[id];",
     "local variable \"l\""},
    {"BesideADiscardedOne",
     "int x = l[id]; out[id] = select(in[id / 2 + 32 * bad] + 1, x, bad > 1);"},
    {"Padding",
     "typedef struct { char tag; long value; } Pair; global Pair* pairs = (global Pair*)in + 8; if "
     "(id < 8) { pairs[id].tag = 1; if (!bad) pairs[id].value = 2; } barrier(3); if (id < 8) { "
     "Pair one = pairs[id]; one.value += 1; ((global Pair*)out)[id] = one; }"},
};

class EngineUndefinedFlows : public EngineUndefined, public testing::WithParamInterface<Flow> {};

TEST_P(EngineUndefinedFlows, AreReportedOnlyIfTheResultDependsOnThem) {
  const std::string source =
      std::string("kernel void k(global int* out, global int* in, int bad) {\n") +
      "local int l[64]; int id = get_global_id(0);\n" + GetParam().body + " // here\n}";
  cl_kernel kernel = gpu.kernel(source);
  cl_mem out = unwritten();
  gpu.run(kernel, {{ints}, {ints}}, out, written_up_to(32), 0);
  EXPECT_THAT(findings_on_fetching(out), IsEmpty());
  gpu.run(kernel, {{ints}, {ints}}, out, written_up_to(32), 1);
  EXPECT_THAT(findings_on_fetching(out),
              ElementsAre(IsKernelFinding("uninitialized-read", source, GetParam().text)));
}

INSTANTIATE_TEST_SUITE_P(, EngineUndefinedFlows, testing::ValuesIn(flows),
                         testing::PrintToStringParamName());

TEST_F(EngineUndefined, TheApiMayCopyAndFetchUnwrittenBytes) {
  cl_mem to = gpu.zeros(ints);
  copy(unwritten(), to);
  EXPECT_THAT(findings_on_fetching(to), IsEmpty());
  gpu.run(add_one(), {{ints}}, to, to);
  EXPECT_THAT(findings_on_fetching(to), ElementsAre(IsFinding("uninitialized-read")));
}

TEST_F(EngineUndefined, AReportLeadsBackThroughKernelsAndCopies) {
  const std::string source =
      "kernel void k(global int* to, global int* input) {\nto[0] = input[5] + 1; // here\n}";
  cl_mem first = gpu.zeros(ints);
  cl_mem second = unwritten();
  cl_mem third = unwritten();
  gpu.run(gpu.kernel(source), {{1}}, first, unwritten());
  copy(first, second);
  gpu.run(add_one(), {{ints}}, third, second);
  const std::vector<gpumock::Finding> found = findings_on_fetching(third);
  ASSERT_THAT(found, ElementsAre(IsKernelFinding("uninitialized-read", source, "offset 20")));
  EXPECT_EQ(found[0].function, "clEnqueueReadBuffer");
  using testing::Field;
  EXPECT_THAT(found[0].stacks, ElementsAre(Field(&gpumock::Stack::label, "in the kernel"),
                                           Field(&gpumock::Stack::label, "fetched at"),
                                           Field(&gpumock::Stack::label, "launched at"),
                                           Field(&gpumock::Stack::label, "created at")));
}

TEST_F(EngineUndefined, OnlyTheBytesThatAreFetchedCount) {
  cl_mem out = unwritten();
  gpu.run(add_one(), {{ints}}, out, written_up_to(32));
  Ints half(32);
  check(clEnqueueReadBuffer(gpu.queue, out, CL_TRUE, 0, 32 * sizeof(int), half.data(), 0, nullptr,
                            nullptr));
  fill(out, 32, 31);
  EXPECT_THAT(findings_on_fetching(out),
              ElementsAre(IsFinding("uninitialized-read", HasSubstr("byte 252 of"))));
  fill(out, 63, 1);
  EXPECT_THAT(findings_on_fetching(out), IsEmpty());
}

TEST_F(EngineUndefined, MappingFetchesUnlessItIsOnlyForWriting) {
  cl_mem out = unwritten();
  gpu.run(add_one(), {{ints}}, out, unwritten());
  const auto findings_on_mapping = [&](cl_map_flags flags, std::size_t offset) {
    void* bytes =
        clEnqueueMapBuffer(gpu.queue, out, CL_TRUE, flags, offset, 4, 0, nullptr, nullptr, nullptr);
    check(clEnqueueUnmapMemObject(gpu.queue, out, bytes, 0, nullptr, nullptr));
    check(clFinish(gpu.queue));
    return take_findings();
  };
  EXPECT_THAT(findings_on_mapping(CL_MAP_WRITE, 0), IsEmpty());
  EXPECT_THAT(findings_on_mapping(CL_MAP_READ, 0), IsEmpty());
  EXPECT_THAT(findings_on_mapping(CL_MAP_READ, 4), ElementsAre(IsFinding("uninitialized-read")));
}

TEST_F(EngineUndefined, AResultInSharedMemoryHasReachedTheHost) {
  cl_int* shared = gpu.shared_ints(ints);
  gpu.run(add_one(), {{32}}, shared, written_up_to(32));
  EXPECT_THAT(take_findings(), IsEmpty());
  gpu.run(add_one(), {{33}}, shared, written_up_to(32));
  EXPECT_THAT(take_findings(),
              ElementsAre(IsFinding("uninitialized-read", HasSubstr("byte 128 of"))));
}

TEST_F(EngineUndefined, FindingOutChangesNoValue) {
  cl_mem counts = unwritten();
  gpu.run(gpu.kernel(
              "kernel void k(global int* counts) { atomic_inc(&counts[get_global_id(0) % 64]); }"),
          {{640}}, counts);
  EXPECT_THAT(gpu.read(counts), Each(10));
  EXPECT_THAT(take_findings(), ElementsAre(IsFinding("uninitialized-read")));
}

// It is long enough for optimised code, and for all processors.
TEST_F(EngineUndefined, OneWordIsFoundInALongLaunch) {
  constexpr std::size_t count = 1 << 20;
  cl_kernel mix = gpu.kernel(R"(kernel void k(global int* to, global int* from) {
    int x = from[get_global_id(0)];
    for (int i = 0; i < 24; ++i) x = x * 3 + (x >> 7);
    to[get_global_id(0)] = x; })");
  cl_mem in = written_up_to(count - 5000, count);
  fill(in, count - 4999, 4999);
  cl_mem between = unwritten(count);
  cl_mem out = unwritten(count);
  gpu.run(mix, {{count}}, between, in);
  gpu.run(mix, {{count}}, out, between);
  EXPECT_THAT(findings_on_fetching(out),
              ElementsAre(IsFinding("uninitialized-read", HasSubstr("work-item 1043576 "))));
  fill(out, count - 5000, 1);
  EXPECT_THAT(findings_on_fetching(out), IsEmpty());
}

}  // namespace

}  // namespace engine_tests
