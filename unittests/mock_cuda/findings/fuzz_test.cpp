// Random calls of every modelled entry point. GTEST_RANDOM_SEED gives other calls.
#include <set>

#include "unittests/mock_cuda/findings/random_arguments.hpp"

extern "C" CUresult cuProfilerStart();
extern "C" CUresult cuProfilerStop();

namespace gpumock::cuda_tests::fuzz {

constexpr int worlds_per_run = 40;
constexpr int calls_per_world = 300;

struct Function {
  std::string name;
  void* address;
  std::vector<Parameter> parameters;
};

template <typename... Arguments>
Function function_of(const char* name, CUresult (*address)(Arguments...)) {
  return {name, reinterpret_cast<void*>(address), {parameter_of<Arguments>()...}};
}

std::vector<Function> all_functions() {
  std::vector<Function> functions;
#define MODELLED(name, symbol, ...) functions.push_back(function_of(#name, symbol));
#define OLDER(...)
#define NOT_MODELLED(...)
#include "mock_cuda/entry_points.def"
#undef MODELLED
#undef OLDER
#undef NOT_MODELLED
  // The first writes a file, and the others may rightly wait for ever.
  std::erase_if(functions, [](const Function& function) {
    return function.name == "cuGraphDebugDotPrint" ||
           function.name.starts_with("cuStreamWaitValue");
  });
  return functions;
}

void do_nothing(void* /*data*/) {}

class CudaFuzz : public FakeTest {
 protected:
  // Objects of every kind, in two contexts on two devices.
  void create_world() {
    random_.forget_offers();
    ok(cuCtxSetCurrent(nullptr));
    for (CUdevice device : {1, 0}) {
      World world(device);
      offer_objects_of(world);
      offer_examples_in(world);
      offer_graph_in(world);
      context_ = std::exchange(world.context, nullptr);
    }
    random_.offer(&do_nothing);
    random_.offer(+[](CUstream, CUresult, void*) {});
    random_.offer(+[](int threads) { return static_cast<size_t>(threads); });
  }

  void offer_objects_of(const World& world) {
    CUdeviceptr managed = 0, pooled = 0;
    CUlibrary library = nullptr;
    CUkernel kernel = nullptr;
    CUmemoryPool pool = nullptr;
    CUlinkState linker = nullptr;
    CUuserObject object = nullptr;
    ok(cuMemAllocManaged(&managed, buffer_bytes, CU_MEM_ATTACH_GLOBAL));
    ok(cuMemPoolCreate(&pool, &pool_properties_));
    ok(cuMemAllocFromPoolAsync(&pooled, buffer_bytes, pool, world.s));
    ok(cuLibraryLoadData(&library, kernels_ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
    ok(cuLibraryGetKernel(&kernel, library, "scale"));
    ok(cuLinkCreate(0, nullptr, nullptr, &linker));
    ok(cuUserObjectCreate(&object, nullptr, do_nothing, 9, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    [&](auto... handles) { (random_.offer(handles), ...); }(
        world.context, world.s, world.non_blocking, CU_STREAM_PER_THREAD, world.event, world.memory,
        at(world.pinned), managed, pooled, world.module, world.function("scale"), library, kernel,
        pool, linker, object);
  }

  void offer_examples_in(const World& world) {
    kernel_ = {world.function("scale"), 1, 1, 1, 32, 1, 1, 0, arguments_};
    memset_ = {world.memory, 16, 1, 4, 2, 2};
    copy_ = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
             .srcDevice = world.other_memory,
             .dstMemoryType = CU_MEMORYTYPE_DEVICE,
             .dstDevice = world.memory,
             .WidthInBytes = 8,
             .Height = 2,
             .Depth = 2};
    CUstreamBatchMemOpParams write{};
    write.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, world.memory};
    CUgraphNodeParams node{.type = CU_GRAPH_NODE_TYPE_MEMCPY};
    node.memcpy = {.copyParams = copy_};
    [&](auto... examples) { (random_.offer_example(examples), ...); }(
        kernel_, memset_, copy_, write, node, pool_properties_,
        CUDA_HOST_NODE_PARAMS{do_nothing, nullptr}, CUlaunchConfig{1, 1, 1, 32, 1, 1, 0, world.s},
        CUDA_MEM_ALLOC_NODE_PARAMS{.poolProps = pool_properties_, .bytesize = 64},
        CUDA_MEMCPY2D{.srcMemoryType = CU_MEMORYTYPE_HOST,
                      .srcHost = world.pinned,
                      .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                      .dstDevice = world.memory,
                      .WidthInBytes = 8,
                      .Height = 2});
  }

  void offer_graph_in(const World& world) {
    CUgraph graph = capture(world.s, [&] {
      ok(cuLaunchHostFunc(world.s, do_nothing, nullptr));
      ok(cuEventRecordWithFlags(world.event, world.s, CU_EVENT_RECORD_EXTERNAL));
      ok(world.scale(world.memory, world.s));
      ok(cuMemcpy3DAsync(&copy_, world.s));
      ok(fill(world.memory, world.s));
    });
    std::vector<CUgraphNode> nodes(5);
    size_t count = nodes.size();
    CUgraphExec exec = nullptr;
    ok(cuGraphGetNodes(graph, nodes.data(), &count));
    ok(cuGraphInstantiate(&exec, graph, 0));
    for (CUgraphNode node : nodes) random_.offer(node);
    random_.offer(graph);
    random_.offer(exec);
  }

  void call_at_random(const std::vector<Function>& functions) {
    const Function& function = functions[random_.below(functions.size())];
    std::vector<Word> w(RandomArguments::most_parameters);
    for (size_t i = 0; i < function.parameters.size(); ++i)
      w[i] = random_.draw(function.parameters[i], i);
    if (random_.below(4) == 0) cuCtxSetCurrent(context_);
    const std::vector<Object> before = live_objects();

    // Every parameter that matters travels as a word, and a C function ignores those beyond its
    // own.
    using Any = CUresult (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);
    const CUresult code = reinterpret_cast<Any>(function.address)(
        w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10]);
    const char* name = nullptr;
    EXPECT_EQ(cuGetErrorName(code, &name), CUDA_SUCCESS) << function.name << " gave " << code;
    take_findings();
    if (code == CUDA_SUCCESS) {
      succeeded.insert(function.name);
      for (size_t i = 0; i < function.parameters.size(); ++i)
        random_.absorb(function.parameters[i], w[i]);
    } else if (const std::vector<Object> after = live_objects();
               !after.empty() && !before.empty()) {
      EXPECT_LE(after.back().id, before.back().id)
          << function.name << " failed, but made " << after.back();
    }
    run_pending();
  }

  // What belongs to no context stays, for the end of the process.
  static void destroy_world() {
    for (const Object& context : live<CUcontext>()) {
      const auto handle = static_cast<CUcontext>(const_cast<void*>(context.handle));
      while (cuCtxDestroy(handle) == CUDA_SUCCESS) continue;
    }
    for (CUdevice device : {0, 1}) {
      while (cuDevicePrimaryCtxRelease(device) == CUDA_SUCCESS) continue;
    }
    while (cuCtxPopCurrent(nullptr) == CUDA_SUCCESS) continue;
    EXPECT_THAT(live<CUstream>(), IsEmpty());
    EXPECT_THAT(live_objects("device memory"), IsEmpty());
    // The clean slate keeps the list of live objects short.
    gpumock_end_test();
    take_findings();
    gpumock_begin_test();
  }

  std::set<std::string> succeeded;

 private:
  RandomArguments random_{static_cast<unsigned>(GTEST_FLAG_GET(random_seed))};
  CUcontext context_ = nullptr;
  const CUmemPoolProps pool_properties_{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                        .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  Word zero_ = 0;
  void* arguments_[2] = {&zero_, &zero_};
  CUDA_KERNEL_NODE_PARAMS kernel_{};
  CUDA_MEMSET_NODE_PARAMS memset_{};
  CUDA_MEMCPY3D copy_{};
};

TEST_F(CudaFuzz, NoCallCrashesAndAFailedOneMakesNothing) {
  GPUMOCK_NEEDS_OPTIONS("devices=2", "stacks=off", "schedule=eager");
  ok(cuInit(0));
  const std::vector<Function> functions = all_functions();
  for (int world = 0; world < worlds_per_run && !HasFailure(); ++world) {
    create_world();
    for (int i = 0; i < calls_per_world && !HasFailure(); ++i) call_at_random(functions);
    destroy_world();
  }
  EXPECT_GT(succeeded.size(), functions.size() * 3 / 4) << "too few calls pass their checks";
}

}  // namespace gpumock::cuda_tests::fuzz
