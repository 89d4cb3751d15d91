// What happens around a kernel's own code: linking, failures and what cannot run.
#include <cuda.h>

#include <bit>
#include <numeric>
#include <string>
#include <vector>

#include <gpumock/gtest.hpp>

namespace {

using gpumock::IsFinding;
using gpumock::take_findings;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* header = ".version 8.0\n.target sm_90\n.address_size 64\n";
constexpr unsigned threads = 64;

// `out` is the address of the thread's word, which has its id at first.
std::string kernel_with(const std::string& body, const std::string& name = "k") {
  return ".visible .entry " + name + R"((.param .u64 words) {
    .reg .b32 id, r<4>; .reg .b64 out, a<2>; .reg .pred p;
    mov.u32 id, %tid.x; ld.param.u64 out, [words]; cvta.to.global.u64 out, out;
    mad.wide.u32 out, id, 4, out;
)" + body +
         "\n}\n";
}

class CudaKernels : public gpumock::FakeTest {
 protected:
  CudaKernels() {
    EXPECT_EQ(cuInit(0), CUDA_SUCCESS);
    EXPECT_EQ(cuCtxCreate(&context_, nullptr, 0, 0), CUDA_SUCCESS);
    EXPECT_EQ(cuMemAlloc(&words, threads * sizeof(unsigned)), CUDA_SUCCESS);
    std::vector<unsigned> ids(threads);
    std::iota(ids.begin(), ids.end(), 0);
    EXPECT_EQ(cuMemcpyHtoD(words, ids.data(), threads * sizeof(unsigned)), CUDA_SUCCESS);
  }
  ~CudaKernels() override { cuCtxDestroy(context_); }

  void load(const std::string& text) {
    ASSERT_EQ(cuModuleLoadData(&module, (header + text).c_str()), CUDA_SUCCESS);
  }

  void launch(const char* name = "k", CUstream stream = nullptr, unsigned blocks = 1) {
    CUfunction function = nullptr;
    void* arguments[] = {&words};
    ASSERT_EQ(cuModuleGetFunction(&function, module, name), CUDA_SUCCESS);
    ASSERT_EQ(cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream, arguments, nullptr),
              CUDA_SUCCESS);
  }

  std::vector<unsigned> results() const {
    std::vector<unsigned> values(threads);
    EXPECT_EQ(cuMemcpyDtoH(values.data(), words, threads * sizeof(unsigned)), CUDA_SUCCESS);
    return values;
  }

  CUdeviceptr words = 0;
  CUmodule module = nullptr;

 private:
  CUcontext context_ = nullptr;
};

// They translate to the same code, which must not make them one entry of the cache.
TEST_F(CudaKernels, KernelsThatDifferOnlyInAParametersSizeGetTheirOwnArguments) {
  for (const unsigned count : {2U, threads}) {
    load(".visible .entry k(.param .align 4 .b8 table[" + std::to_string(4 * count) +
         R"(], .param .u64 words) {
      .reg .b32 id, word; .reg .b64 out, in;
      mov.u32 id, %tid.x; ld.param.u64 out, [words]; mov.b64 in, table;
      mad.wide.u32 in, id, 4, in; ld.param.u32 word, [in];
      mad.wide.u32 out, id, 4, out; st.u32 [out], word;
    })");
    std::vector<unsigned> table(threads, count);
    CUfunction function = nullptr;
    void* arguments[] = {table.data(), &words};
    ASSERT_EQ(cuModuleGetFunction(&function, module, "k"), CUDA_SUCCESS);
    ASSERT_EQ(cuLaunchKernel(function, 1, 1, 1, count, 1, 1, 0, nullptr, arguments, nullptr),
              CUDA_SUCCESS);
    EXPECT_EQ(results()[count - 1], count);
    cuModuleUnload(module);
  }
}

TEST_F(CudaKernels, ReservedSharedMemoryIsTheBlocksOwn) {
  load(kernel_with(R"(mov.u32 r0, %reserved_smem_offset_1;
                      mad.lo.u32 r1, id, 4, r0; st.shared.u32 [r1], id; bar.sync 0;
                      ld.shared.u32 r2, [r0+252]; st.global.u32 [out], r2;)"));
  launch();
  EXPECT_THAT(results(), Each(threads - 1));
}

TEST_F(CudaKernels, ExchangeValuesInWarpsAndBlocks) {
  load(kernel_with(R"(.shared .u32 sum; st.shared.u32 [sum], 0; bar.sync 0;
    redux.sync.add.u32 r0, id, -1; elect.sync _|p, -1; @p red.shared.add.u32 [sum], r0;
    bar.sync 0; ld.shared.u32 r0, [sum]; st.global.u32 [out], r0;)"));
  launch();
  EXPECT_THAT(results(), Each(63 * 64 / 2));
}

TEST_F(CudaKernels, RunAsClangCompilesThem) {
  if (std::string(CLANG_PTX).empty()) GTEST_SKIP() << "needs clang";
  for (const char* level : {"0", "2"}) {
    ASSERT_EQ(cuMemsetD32(words, 3, threads), CUDA_SUCCESS);
    ASSERT_EQ(cuModuleLoad(&module, (std::string(CLANG_PTX) + level).c_str()), CUDA_SUCCESS);
    launch();
    EXPECT_THAT(results(), Each(1000 + 3 * threads)) << level;
  }
}

TEST_F(CudaKernels, FuseAProductIntoASumUnlessTheyAreBuiltForDebugging) {
  const std::string kernel = kernel_with(
      "mov.f32 r0, 0f3F800800; mul.f32 r1, r0, r0; sub.f32 r2, r1, 0f3F801000; st.global.f32 "
      "[out], r2;");
  load(kernel);
  launch();
  EXPECT_THAT(results(), Each(std::bit_cast<unsigned>(0x1p-24F)));
  const std::string debug =
      ".version 8.0 .target sm_90, debug .address_size 64\n" + kernel + ".section .debug_info {}";
  ASSERT_EQ(cuModuleLoadData(&module, debug.c_str()), CUDA_SUCCESS);
  launch();
  EXPECT_THAT(results(), Each(0));
}

TEST_F(CudaKernels, AwaitABlockThatStartsLater) {
  load(".global .u32 flag;" + kernel_with(R"(mov.u32 r0, %ctaid.x; setp.eq.u32 p, r0, 4;
    @p st.volatile.global.u32 [flag], 9; setp.ne.u32 p, r0, 0; @p ret;
    again: ld.volatile.global.u32 r1, [flag]; setp.eq.u32 p, r1, 0; @p bra again;
    st.global.u32 [out], r1;)"));
  launch("k", nullptr, 5);
  EXPECT_THAT(results(), Each(9));
}

TEST_F(CudaKernels, KeepBlocksOfTheHeapFromOneLaunchToTheNext) {
  load(
      ".extern .func (.param .b64 block) malloc(.param .b64 size); .extern .func free(.param .b64 "
      "block);"
      ".global .u64 blocks[64];" +
      kernel_with("call (a0), malloc, (8); st.u32 [a0+4], 7; mov.u64 a1, blocks; mad.wide.u32 a1, "
                  "id, 8, a1;"
                  "st.global.u64 [a1], a0;",
                  "make") +
      kernel_with("mov.u64 a1, blocks; mad.wide.u32 a1, id, 8, a1; ld.global.u64 a0, [a1];"
                  "ld.u32 r0, [a0+4]; st.global.u32 [out], r0; call free, (a0);",
                  "use"));
  launch("make");
  launch("use");
  EXPECT_THAT(results(), Each(7));
}

TEST_F(CudaKernels, RunAfterLinkingWithPrivateNamesKeptApart) {
  std::string inputs[] = {
      header + (".global .u32 own = 5; .extern .func (.reg .b32 r) other();" +
                kernel_with("call (r0), other; ld.global.u32 r1, [own]; add.u32 r0, r0, r1; "
                            "st.global.u32 [out], r0;")),
      header + std::string(".global .u32 own = 30; .global .u64 pointer = generic(own);"
                           ".visible .func (.reg .b32 r) other() { .reg .b64 a; ld.global.u64 a, "
                           "[pointer]; ld.u32 r, [a]; }")};
  CUlinkState link = nullptr;
  void* cubin = nullptr;
  ASSERT_EQ(cuLinkCreate(0, nullptr, nullptr, &link), CUDA_SUCCESS);
  for (std::string& input : inputs)
    ASSERT_EQ(cuLinkAddData(link, CU_JIT_INPUT_PTX, input.data(), input.size() + 1, "", 0, nullptr,
                            nullptr),
              CUDA_SUCCESS);
  ASSERT_EQ(cuLinkComplete(link, &cubin, nullptr), CUDA_SUCCESS);
  ASSERT_EQ(cuModuleLoadData(&module, cubin), CUDA_SUCCESS);
  ASSERT_EQ(cuLinkDestroy(link), CUDA_SUCCESS);
  launch();
  EXPECT_THAT(results(), Each(35));
}

TEST_F(CudaKernels, RunInTheClustersThatTheirNodeIsGivenLater) {
  load(kernel_with("mov.u32 r0, %cluster_nctarank; red.global.max.u32 [out], r0;"));
  void* arguments[] = {&words};
  CUDA_KERNEL_NODE_PARAMS parameters{nullptr, 4, 1, 1, 1, 1, 1, 0, arguments};
  ASSERT_EQ(cuModuleGetFunction(&parameters.func, module, "k"), CUDA_SUCCESS);
  CUgraph graph = nullptr;
  CUgraphNode node = nullptr;
  CUgraphExec executable = nullptr;
  const CUkernelNodeAttrValue cluster{.clusterDim = {2, 1, 1}};
  ASSERT_EQ(cuGraphCreate(&graph, 0), CUDA_SUCCESS);
  ASSERT_EQ(cuGraphAddKernelNode(&node, graph, nullptr, 0, &parameters), CUDA_SUCCESS);
  ASSERT_EQ(cuGraphKernelNodeSetAttribute(node, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &cluster),
            CUDA_SUCCESS);
  ASSERT_EQ(cuGraphKernelNodeSetParams(node, &parameters), CUDA_SUCCESS);
  ASSERT_EQ(cuGraphInstantiate(&executable, graph, 0), CUDA_SUCCESS);
  ASSERT_EQ(cuGraphLaunch(executable, nullptr), CUDA_SUCCESS);
  EXPECT_EQ(results()[0], 2U);
  EXPECT_EQ(cuGraphExecDestroy(executable), CUDA_SUCCESS);
  EXPECT_EQ(cuGraphDestroy(graph), CUDA_SUCCESS);
}

TEST_F(CudaKernels, AreNotHarmedByOneThatCannotRun) {
  load(kernel_with("add.exotic.u32 r0, id, 1;", "odd") + kernel_with("st.global.u32 [out], 3;"));
  launch("odd");
  launch();
  EXPECT_THAT(results(), Each(3));
  EXPECT_THAT(take_findings(),
              ElementsAre(IsFinding("kernel-not-run",
                                    AllOf(HasSubstr("\"add.exotic.u32\""), HasSubstr("line 8")))));
}

TEST_F(CudaKernels, RefuseAnInstructionWithOperandsThatDoNotSuitIt) {
  for (const char* body :
       {"add.u32 r0, id;", "add.u32 r0, id, 1, 2;", "add.u64 a0, id, 1;", "mov.u64 r0, a0;",
        "ld.global.u32 r0, out;", "mov.u32 %tid.x, 1;", "add.pred.f32 p, p, p;", "bra id;",
        "st.param.u64 [words], a0;", "mov.b32 {}, r0;"}) {
    load(kernel_with(body));
    launch();
    EXPECT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
    EXPECT_THAT(take_findings(), ElementsAre(IsFinding("kernel-not-run", HasSubstr("line 8"))))
        << body;
  }
}

TEST_F(CudaKernels, OverrunIntoAnotherAllocationIsStillAnOverrun) {
  CUdeviceptr other = 0;
  ASSERT_EQ(cuMemAlloc(&other, threads * sizeof(unsigned)), CUDA_SUCCESS);
  load(kernel_with("st.global.u32 [out+" +
                   std::to_string(static_cast<std::int64_t>(other - words)) + "], 1;"));
  launch();
  cuCtxSynchronize();
  EXPECT_THAT(take_findings(),
              ElementsAre(IsFinding("out-of-bounds", HasSubstr("its argument 0"))));
}

TEST_F(CudaKernels, FaultFailsTheContextWithItsOwnCode) {
  load(kernel_with("st.global.u32 [out+1], 1;"));
  launch();
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_MISALIGNED_ADDRESS);
  EXPECT_EQ(cuStreamQuery(nullptr), CUDA_ERROR_MISALIGNED_ADDRESS);
  EXPECT_THAT(take_findings(), ElementsAre(IsFinding("kernel-fault", HasSubstr("-lineinfo"))));
}

TEST_F(CudaKernels, RaceOnlyWhereTheyTouchTheSameBytes) {
  const std::string with_parity = "and.b32 r0, id, 1; setp.eq.u32 p, r0, ";
  load(kernel_with(with_parity + "0; @p st.global.u32 [out], 1;", "even") +
       kernel_with(with_parity + "1; @p st.global.u32 [out], 1;", "odd"));
  CUstream streams[2];
  for (CUstream& stream : streams)
    ASSERT_EQ(cuStreamCreate(&stream, CU_STREAM_DEFAULT), CUDA_SUCCESS);
  launch("even", streams[0]);
  launch("odd", streams[1]);
  EXPECT_THAT(results(), Each(1));
  EXPECT_THAT(take_findings(), testing::IsEmpty());
  for (CUstream stream : streams) launch("odd", stream);
  EXPECT_EQ(cuCtxSynchronize(), CUDA_SUCCESS);
  EXPECT_THAT(take_findings(), ElementsAre(IsFinding("race", HasSubstr("\"odd\""))));
}

}  // namespace
