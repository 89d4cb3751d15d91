// Launching kernels.

#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::launch {
namespace {

using testing::AnyOf;

constexpr const char* source = R"(
  kernel void add(global uchar* bytes, uchar addend) { bytes[get_global_id(0)] += addend; }
  kernel void geometry(global uchar* out, local int* scratch) {
    for (uint i = 0; i < 3; ++i) {
      if (get_global_id(i) != get_global_offset(i)) return;
    }
    out[0] = get_work_dim();
    for (uint i = 0; i < 3; ++i) {
      out[1 + i] = get_global_size(i);
      out[4 + i] = get_local_size(i);
      out[7 + i] = get_global_offset(i);
    }
  }
  kernel __attribute__((reqd_work_group_size(4, 2, 1))) void shaped() {}
  kernel void nothing() {}
)";

class ClLaunch : public QueueTest {
 protected:
  using Sizes = std::vector<std::size_t>;

  cl_int launch(cl_kernel kernel, const Sizes& global, const Sizes& local = {},
                const Sizes& offset = {}) {
    return clEnqueueNDRangeKernel(queue, kernel, global.size(),
                                  offset.empty() ? nullptr : offset.data(), global.data(),
                                  local.empty() ? nullptr : local.data(), 0, nullptr, done.out());
  }

  static void set_addend(cl_kernel kernel, std::uint8_t addend) {
    EXPECT_OK(clSetKernelArg(kernel, 1, 1, &addend));
  }

  Kernel adder(cl_mem target, std::uint8_t addend) {
    Kernel kernel = make_kernel(program, "add");
    EXPECT_OK(clSetKernelArg(kernel, 0, sizeof target, &target));
    set_addend(kernel, addend);
    return kernel;
  }

  Kernel reporter(std::size_t local_memory) {
    Kernel kernel = make_kernel(program, "geometry");
    EXPECT_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), buffer.address()));
    EXPECT_OK(clSetKernelArg(kernel, 1, local_memory, nullptr));
    return kernel;
  }

  Program program = build(source);
  Memory buffer = buffer_of(counting(10));
  Event done;
};

TEST_F(ClLaunch, RunsAfterItsKernelAndProgramAreReleased) {
  EXPECT_OK(launch(adder(buffer, 5), {10}));
  program.reset();
  EXPECT_EQ(contents_of(buffer), counting(10, 6));
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_NDRANGE_KERNEL});
}

TEST_F(ClLaunch, KeepsTheArgumentsThatItWasEnqueuedWith) {
  const Event gate = make_user_event();
  const Kernel kernel = adder(buffer, 1);
  EXPECT_OK(clEnqueueBarrierWithWaitList(queue, 1, gate.address(), nullptr));
  EXPECT_OK(launch(kernel, {10}));
  set_addend(kernel, 20);
  EXPECT_OK(launch(kernel, {10}));
  set_addend(kernel, 100);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(contents_of(buffer), counting(10, 22));
}

TEST_F(ClLaunch, OfACloneStartsFromTheOriginalsArguments) {
  const Kernel original = adder(buffer, 1);
  const Kernel clone = own(clCloneKernel(original, &error));
  EXPECT_EQ(Info(clGetKernelInfo, clone).get<cl_uint>(CL_KERNEL_REFERENCE_COUNT), 1U);
  set_addend(original, 20);
  EXPECT_OK(launch(clone, {10}));
  EXPECT_EQ(contents_of(buffer), counting(10, 2));
}

TEST_F(ClLaunch, SeesASubBufferFromItsOrigin) {
  const std::size_t origin = sub_buffer_alignment();
  Bytes expected(origin + 8);
  const Memory parent = buffer_of(expected);
  const Memory part = make_sub_buffer(parent, {origin, 8});
  EXPECT_OK(launch(adder(part, 3), {2}, {}, {4}));
  expected[origin + 4] = expected[origin + 5] = 3;
  EXPECT_EQ(contents_of(parent), expected);
}

TEST_F(ClLaunch, PassesItsGeometryOn) {
  const Kernel kernel = reporter(64);
  EXPECT_OK(launch(kernel, {8, 6, 4}, {4, 3, 2}, {5, 6, 7}));
  EXPECT_EQ(contents_of(buffer), (Bytes{3, 8, 6, 4, 4, 3, 2, 5, 6, 7}));
  EXPECT_OK(launch(kernel, {12}, {3}));
  EXPECT_EQ(contents_of(buffer), (Bytes{1, 12, 1, 1, 3, 1, 1, 0, 0, 0}));
}

TEST_F(ClLaunch, ChoosesALocalSizeThatDividesTheGlobalOne) {
  EXPECT_OK(launch(reporter(64), {35, 9}));
  const Bytes seen = contents_of(buffer);
  EXPECT_THAT(seen[4], AnyOf(1, 5, 7, 35));
  EXPECT_THAT(seen[5], AnyOf(1, 3, 9));
}

TEST_F(ClLaunch, OfNoWorkItemsCompletesWithoutRunning) {
  const Kernel kernel = reporter(64);
  EXPECT_OK(launch(kernel, {4, 0}));
  EXPECT_OK(clWaitForEvents(1, done.address()));
  EXPECT_OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, nullptr, nullptr, NO_EVENTS));
  EXPECT_EQ(contents_of(buffer), counting(10));
}

TEST_F(ClLaunch, NeedsEveryArgument) {
  const Kernel kernel = make_kernel(program, "add");
  set_addend(kernel, 1);
  EXPECT_REJECTED(CL_INVALID_KERNEL_ARGS, launch(kernel, {1}));
}

TEST_F(ClLaunch, RejectsBadGeometry) {
  const Kernel kernel = make_kernel(program, "nothing");
  const Info info{clGetDeviceInfo, device};
  const auto largest_items = info.list<std::size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  const auto largest_group = info.get<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  EXPECT_REJECTED(CL_INVALID_WORK_DIMENSION, launch(kernel, {}));
  EXPECT_REJECTED(CL_INVALID_WORK_DIMENSION, launch(kernel, Sizes(largest_items.size() + 1, 1)));
  const Sizes crowded{largest_items[0], largest_group / largest_items[0] + 1};
  EXPECT_REJECTED(CL_INVALID_WORK_GROUP_SIZE, launch(kernel, crowded, crowded));
  if (largest_items[2] < largest_group) {
    const Sizes deep{1, 1, largest_items[2] + 1};
    EXCEPT_ON(nvidia, "calls too many work-items in one dimension bad arguments") {
      EXPECT_REJECTED(CL_INVALID_WORK_ITEM_SIZE, launch(kernel, deep, deep));
    }
  }
  // Work-groups are uniform in OpenCL C 1.2, which is what a build with no option gets.
  EXPECT_REJECTED(CL_INVALID_WORK_GROUP_SIZE, launch(kernel, {10}, {3}));
  EXCEPT_ON(pocl | nvidia, "accepts a local size of zero or crashes on it") {
    EXPECT_REJECTED(CL_INVALID_WORK_GROUP_SIZE, launch(kernel, {10}, {0}));
  }
  EXCEPT_ON(pocl | nvidia, "does not check the global offset") {
    EXPECT_REJECTED(CL_INVALID_GLOBAL_OFFSET, launch(kernel, {4}, {}, {SIZE_MAX - 1}));
  }
}

TEST_F(ClLaunch, MustMatchARequiredWorkGroupSize) {
  const Kernel kernel = make_kernel(program, "shaped");
  EXPECT_OK(launch(kernel, {8, 4}, {4, 2}));
  EXPECT_REJECTED(CL_INVALID_WORK_GROUP_SIZE, launch(kernel, {8, 4}, {2, 4}));
  EXPECT_REJECTED(CL_INVALID_WORK_GROUP_SIZE, launch(kernel, {8}, {4}));
}

TEST_F(ClLaunch, NeedsRoomForItsLocalMemory) {
  SKIP_ON(pocl, "aborts on too much local memory");
  const Kernel kernel = reporter(device_value<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE) * 16);
  EXPECT_REJECTED(CL_OUT_OF_RESOURCES, launch(kernel, {1}));
}

TEST_F(ClLaunch, NeedsAKernelOfTheQueuesContext) {
  EXCEPT_ON(pocl, "crashes on a null kernel") {
    EXPECT_REJECTED(CL_INVALID_KERNEL, launch(nullptr, {1}));
  }
  const Context other = make_context();
  queue = make_queue(other);
  EXCEPT_ON(nvidia, "launches another context's kernel") {
    EXPECT_WRONG_CONTEXT(launch(make_kernel(program, "nothing"), {1}));
  }
}

}  // namespace
}  // namespace gpumock::conformance::launch
