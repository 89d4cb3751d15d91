// Accesses that miss their object. Each kernel is correct until an argument pushes it too far.
#include "unittests/engine/support.hpp"

namespace engine_tests {
namespace {

struct Overrun {
  const char* name;
  const char* statement;
  const char* item;
  const char* deed;
};

void PrintTo(const Overrun& overrun, std::ostream* out) { *out << overrun.name; }

constexpr const char* last_item = "work-item 15 (group 1, local id 7) of kernel \"k\"";
constexpr const char* first_groups_last = "work-item 7 (group 0, local id 7)";

constexpr Overrun overruns[] = {
    {"GlobalWrite", "out[id + over] = 1;", last_item, "writes 4 bytes at offset 64 of cl_mem"},
    {"GlobalRead", "sum = out[id + over];", last_item, "reads 4 bytes at offset 64 of cl_mem"},
    {"BeforeTheStart", "out[id - over] = 1;", "work-item 0 ", "at offset -4 of cl_mem"},
    {"PartOfAVector", "sum = vload4(0, out + min(id, 12) + over).w;", "work-item 12 ",
     "reads 16 bytes at offset 52"},
    {"Atomic", "atomic_inc(out + id + over);", last_item,
     "atomically accesses 4 bytes at offset 64"},
    {"Struct", "Five five = ((global Five*)(out + 11 + over))[0]; sum = five.x[lid % 5];",
     "work-item 0 ", "reads 20 bytes at offset 48"},
    {"ChosenPointer", "(id > 99 ? other : out)[id + over] = 1;", last_item, "argument \"out\""},
    {"ConstantArgument", "sum = table[id + over];", last_item,
     "(64 bytes), its argument \"table\""},
    {"ConstantVariable", "sum = primes[id % 4 + over];", "work-item 3 ", "at offset 16 of"},
    {"ProgramVariable", "totals[id + over] = 1;", last_item, "writes 4 bytes at offset 64 of"},
    {"LocalVariable", "tile[lid + over] = 1;", first_groups_last,
     "at offset 32 of local variable \"tile\" (32 bytes)"},
    {"LocalArgument", "scratch[lid + over] = 1;", first_groups_last,
     "at offset 32 of local argument \"scratch\" (32 bytes)"},
    {"PrivateVariable", "own[lid + over] = 1;", first_groups_last,
     "at offset 32 of private variable \"own\" (32 bytes)"},
    {"GenericPointer", "int* any = lid < 4 ? (int*)own : (int*)tile; any[lid + over] = 1;",
     first_groups_last, "at offset 32 of local variable \"tile\""},
    {"GroupCopy",
     "event_t e = async_work_group_copy(tile, out, 8 + over, 0); wait_group_events(1, &e);",
     "work-item 0 ", "of local variable \"tile\""},
    {"ResultOfABuiltIn", "sum = frexp((float)id, out + id + over);", last_item,
     "writes 4 bytes at offset 64"},
};

class EngineOverruns : public KernelTest, public testing::WithParamInterface<Overrun> {};

TEST_P(EngineOverruns, AreReportedWithTheirLineAndWorkItem) {
  const std::string source = R"(
    typedef struct { int x[5]; } Five;
    constant int primes[] = {2, 3, 5, 7};
    global int totals[16];
    kernel void k(global int* out, global int* other, constant int* table, local int* scratch, int over) {
      local int tile[8];
      int id = get_global_id(0), lid = get_local_id(0), sum = 0, own[8] = {0};
      )" + std::string(GetParam().statement) +
                             R"( // here
      barrier(CLK_LOCAL_MEM_FENCE);
      other[id] = sum + own[lid] + tile[lid];
    })";
  cl_kernel kernel = gpu.kernel(source);
  const auto run = [&](int over) {
    return gpu.run(kernel, {{16}, {8}}, gpu.zeros(16), gpu.zeros(16), gpu.zeros(16), Local{32},
                   over);
  };
  EXPECT_EQ(run(0), CL_COMPLETE);
  EXPECT_THAT(take_findings(), IsEmpty());
  EXPECT_EQ(run(1), CL_COMPLETE);
  EXPECT_THAT(take_findings(),
              ElementsAre(AllOf(IsKernelFinding("out-of-bounds", source, GetParam().item),
                                IsFinding("out-of-bounds", HasSubstr(GetParam().deed)))));
}

INSTANTIATE_TEST_SUITE_P(, EngineOverruns, testing::ValuesIn(overruns),
                         testing::PrintToStringParamName());

using EngineBounds = KernelTest;

TEST_F(EngineBounds, AFunctionThatAMacroNamesKeepsItsLines) {
  const char* source = R"(#define FOR_INT(name) name##_int
    void FOR_INT(store)(global int* to) { to[16] = 1; } // here
    kernel void k(global int* to) { store_int(to); })";
  gpu.run(gpu.kernel(source), {{1}}, gpu.zeros(16));
  EXPECT_THAT(take_findings(), ElementsAre(IsKernelFinding("out-of-bounds", source, "to[16] = 1")));
}

TEST_F(EngineBounds, ASubBufferEndsWhereItsParentGoesOn) {
  const char* source = R"(kernel void k(global int* part, int at) {
    part[at] = -1; // here
  })";
  cl_kernel kernel = gpu.kernel(source);
  cl_mem whole = gpu.buffer(counting(1024));
  const cl_buffer_region region{1024, 64};
  cl_mem part =
      gpu.keep(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr),
               clReleaseMemObject);
  gpu.run(kernel, {{1}}, part, 15);
  EXPECT_THAT(take_findings(), IsEmpty());
  gpu.run(kernel, {{1}}, part, 16);
  gpu.run(kernel, {{1}}, part, -1);
  EXPECT_THAT(take_findings(), ElementsAre(IsKernelFinding("out-of-bounds", source, "offset 64 "),
                                           IsKernelFinding("out-of-bounds", source, "offset -4 ")));
  Ints expected = counting(1024);
  expected[256 + 15] = -1;
  EXPECT_EQ(gpu.read(whole), expected);
}

TEST_F(EngineBounds, ABadReadGivesZeroAndTheRestOfTheLaunchCounts) {
  const char* source = R"(kernel void k(global const int* in, global int* out) {
    out[get_global_id(0) - 10 + 2 * get_global_id(1)] = in[get_global_id(0) - 10 + 2 * get_global_id(1)]; // here
  })";
  cl_mem out = gpu.buffer(Ints(6, -1));
  gpu.run(gpu.kernel(source), {{2, 3}, {2, 1}, {10, 0}}, gpu.buffer(counting(3, 1)), out);
  EXPECT_THAT(gpu.read(out), ElementsAre(1, 2, 3, 0, 0, 0));
  EXPECT_THAT(
      take_findings(),
      ElementsAre(AllOf(IsKernelFinding("out-of-bounds", source,
                                        "work-item (11, 1) (group (0, 1), local id (1, 0))"),
                        testing::Field(&gpumock::Finding::count, 3))));
}

TEST_F(EngineBounds, TheLastWorkItemOfALargeLaunchIsCheckedToo) {
  const char* source = R"(kernel void k(global int* out) {
    out[get_global_id(0)] = 7; // here
  })";
  constexpr std::size_t items = 1 << 22;
  cl_mem out = gpu.zeros(items - 1);
  gpu.run(gpu.kernel(source), {{items}}, out);
  EXPECT_THAT(take_findings(),
              ElementsAre(IsKernelFinding("out-of-bounds", source, "work-item 4194303 ")));
  EXPECT_TRUE(gpu.read(out) == Ints(items - 1, 7));
}

TEST_F(EngineBounds, APointerMayLeaveItsObjectAndComeBack) {
  cl_mem out = gpu.zeros(3);
  gpu.run(gpu.kernel(R"(typedef struct __attribute__((packed)) { char tag; int value; } Packed;
    kernel void k(global int* out) {
      int own[4] = {1, 2, 3, 4}, sum = 0;
      int* ends[] = {own - 1, own + 4};
      for (int* p = ends[out[0] + 1]; p != own;) sum += *--p;
      global int* from_one = out - 1;
      from_one[1] = sum + ends[out[0]][1];
      ((global Packed*)(out + 1))->value = 0x100;
    })"),
          {{1}}, out);
  EXPECT_THAT(gpu.read(out), ElementsAre(11, 0x10000, 0));
}

TEST_F(EngineBounds, OnlyASamplerThatClampsMayLeaveAnImage) {
  const char* source = R"(
    kernel void k(read_only image2d_t in, write_only image2d_t out, global float* got, int x, int y) {
      const sampler_t clamps = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
      got[0] = read_imagef(in, clamps, (int2)(99, -5)).x;
      write_imagef(out, (int2)(0, y), read_imagef(in, (int2)(x, 0))); // here
    })";
  cl_kernel kernel = gpu.kernel(source);
  cl_mem in = gpu.image(4, 2, {});
  cl_mem out = gpu.image(4, 2, {});
  gpu.run(kernel, {{1}}, in, out, gpu.zeros(1), 3, 1);
  EXPECT_THAT(take_findings(), IsEmpty());
  gpu.run(kernel, {{1}}, in, out, gpu.zeros(1), 4, 2);
  EXPECT_THAT(take_findings(),
              ElementsAre(IsKernelFinding("out-of-bounds", source, "reads element (4, 0)"),
                          IsKernelFinding("out-of-bounds", source, "writes element (0, 2)")));
}

constexpr const char* follows_pointer = R"(kernel void k(global ulong* kept, int at) {
    ((global int*)kept[0])[at] = 5; // here
  })";

TEST_F(EngineBounds, APointerInMemoryIsHeldToItsAllocation) {
  cl_int* target = gpu.shared_ints(4);
  cl_mem kept = gpu.buffer(std::vector{target});
  cl_kernel kernel = gpu.kernel(follows_pointer);
  gpu.run(kernel, {{1}}, kept, 3);
  EXPECT_EQ(target[3], 5);
  EXPECT_THAT(take_findings(), IsEmpty());
  gpu.run(kernel, {{1}}, kept, 4);
  EXPECT_THAT(take_findings(),
              ElementsAre(IsKernelFinding("out-of-bounds", follows_pointer, "at offset 16 of")));
}

TEST_F(EngineBounds, APointerInMemoryDoesNotOutliveItsAllocation) {
  void* target = clSVMAlloc(gpu.context, 0, 64, 0);
  cl_mem kept = gpu.buffer(std::vector{target});
  cl_kernel kernel = gpu.kernel(follows_pointer);
  check(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof target, &target));
  gpu.run(kernel, {{1}}, kept, 2);
  EXPECT_THAT(take_findings(), IsEmpty());
  clSVMFree(gpu.context, target);
  gpu.run(gpu.kernel(follows_pointer), {{1}}, kept, 2);
  EXPECT_THAT(take_findings(), ElementsAre(IsKernelFinding("use-after-release", follows_pointer,
                                                           "writes 4 bytes at offset 8 of")));
}

TEST_F(EngineBounds, AWildPointerFailsTheCommandAndTouchesNothing) {
  cl_int on_host = 1;
  const std::pair<std::uintptr_t, const char*> pointers[] = {
      {0, "through a null pointer"},
      {reinterpret_cast<std::uintptr_t>(&on_host), "which is pageable host memory"},
      {0xdead'beef'dead'bee0, "in no memory that the device can reach"},
      {UINTPTR_MAX - 3, "in no memory that the device can reach"}};
  for (const auto& [address, verdict] : pointers) {
    Gpu fresh;
    EXPECT_LT(
        fresh.run(fresh.kernel(follows_pointer), {{1}}, fresh.buffer(std::vector{address}), 0), 0);
    EXPECT_THAT(take_findings(),
                ElementsAre(IsKernelFinding("out-of-bounds", follows_pointer, verdict)));
  }
  EXPECT_EQ(on_host, 1);
}

TEST_F(EngineBounds, ANullArgumentIsLegalUntilItIsUsed) {
  const char* source = R"(kernel void k(global int* optional, int insists) {
    if (optional || insists) optional[3] = 1; // here
  })";
  cl_kernel kernel = gpu.kernel(source);
  EXPECT_EQ(gpu.run(kernel, {{4}}, cl_mem{}, 0), CL_COMPLETE);
  EXPECT_THAT(take_findings(), IsEmpty());
  EXPECT_LT(gpu.run(kernel, {{4}}, cl_mem{}, 1), 0);
  EXPECT_THAT(take_findings(),
              ElementsAre(IsKernelFinding("out-of-bounds", source, "null pointer")));
}

}  // namespace
}  // namespace engine_tests
