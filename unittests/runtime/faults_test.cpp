// Drivers that fail, and drivers that can do less.
#include <array>
#include <cstring>
#include <map>
#include <vector>

#include "support.hpp"

namespace runtime_tests::faults {

using testing::_;
using testing::IsEmpty;

// Answers a clGet*Info call with the bytes of `value`.
template <typename T>
auto answer_with(T value) {
  return
      [value](auto /*handle*/, cl_uint /*name*/, std::size_t room, void* out, std::size_t* size) {
        if (out && room < sizeof value) return CL_INVALID_VALUE;
        if (out) std::memcpy(out, &value, sizeof value);
        if (size) *size = sizeof value;
        return CL_SUCCESS;
      };
}

std::map<std::string, int> count_calls(const std::function<void()>& scenario) {
  const std::size_t earlier = gpumock::calls().size();
  scenario();
  const std::vector<gpumock::Call> calls = gpumock::calls();
  std::map<std::string, int> counts;
  for (const gpumock::Call& call : std::span(calls).subspan(earlier)) ++counts[call.function];
  return counts;
}

class RuntimeFaults : public gpumock::FakeTest {
 protected:
  // Runs the scenario once for each driver call that it makes, with that call failing.
  static void fail_each_call(const std::function<void()>& scenario) {
    // The loader's own calls, which it makes once, are not the scenario's.
    rt::platform::get_platforms();
    const std::map<std::string, int> counts = count_calls(scenario);
    ASSERT_THAT(counts, testing::Not(IsEmpty()));
    for (const auto& [function, count] : counts) {
      if (function.starts_with("clRelease")) continue;
      for (int nth = 1; nth <= count; ++nth) {
        const std::string fault = function + '@' + std::to_string(nth);
        SCOPED_TRACE(fault);
        gpumock::fail(fault);
        const std::optional<rt::exception> error = error_of(scenario);
        ASSERT_TRUE(error) << "the failure was swallowed";
        EXPECT_EQ(error->native_call(), function);
        gpumock::run_pending();
        ASSERT_THAT(gpumock::live_objects(), IsEmpty());
      }
    }
  }
};

TEST_F(RuntimeFaults, EachFailureInAPipelineSurfacesAndLeaksNothing) {
  // Outside the scenario, since a failure leaves earlier copies pending.
  const std::array input{1, 2};
  std::array<int, 2> output{};
  fail_each_call([&] {
    const rt::queue producer(rt::device::first(opencl));
    const rt::queue consumer(producer.get_device(), {.in_order = false});
    const rt::context context = producer.get_context();
    const rt::kernel scale = build_kernels(context).get_kernel("scale");
    const rt::buffer first(context, sizeof input);
    const rt::buffer second(context, sizeof input);
    const auto local = producer.suggest_local_range(scale, rt::range(2), {first, 3});

    producer.fill(second, 0);
    producer.copy(input, first);
    producer.launch(scale, 0, {first, 3});
    const rt::event scaled = producer.launch(scale, {rt::range(2), local}, {first, 3});
    const rt::event read = consumer.copy(second, output, consumer.copy(first, second, scaled));
    read.wait();
    EXPECT_TRUE(read.is_complete());
    producer.wait();
    EXPECT_THAT(output, testing::ElementsAre(3, 6));
  });
}

TEST_F(RuntimeFaults, EachFailureInInteropSurfacesAndLeaksNothing) {
  fail_each_call([] {
    const rt::queue queue(rt::device::first(opencl));
    const rt::context context = rt::make_context<opencl>(native_of(queue.get_context()).get());
    const rt::buffer buffer(context, 4);
    const rt::program program = build_kernels(context);
    rt::make_queue<opencl>(native_of(queue).get(), context);
    rt::make_buffer<opencl>(native_of(buffer).get(), context);
    rt::make_event<opencl>(native_of(queue.fill(buffer, 0)).get(), context).wait();
    rt::make_program<opencl>(native_of(program).get(), context);
    rt::make_kernel<opencl>(native_of(program.get_kernel("scale")).get(), context);
  });
}

TEST_F(RuntimeFaults, EachFailureInPartitioningSurfacesAndLeaksNothing) {
  fail_each_call([] {
    const rt::device whole = rt::device::first(opencl);
    const rt::context context(whole.create_sub_devices(whole.compute_units() / 2));
    rt::make_context<opencl>(native_of(context).get());
  });
}

TEST_F(RuntimeFaults, AFailedReleaseThrowsNothing) {
  std::optional<rt::context> context(rt::device::first(opencl));
  cl_context handle = native_of(*context).get();
  gpumock::fail("clReleaseContext@1=CL_OUT_OF_RESOURCES");
  context.reset();
  EXPECT_EQ(gpumock::refcount(handle), 1);
  clReleaseContext(handle);
}

TEST_F(RuntimeFaults, ABuildErrorSurvivesTheLossOfItsLog) {
  const rt::context context(rt::device::first(opencl));
  gpumock::fail("clBuildProgram=CL_BUILD_PROGRAM_FAILURE");
  gpumock::fail("clGetProgramBuildInfo");
  EXPECT_RT_ERROR(build, "no log: clGetProgramBuildInfo", build_kernels(context));
}

TEST_F(RuntimeFaults, APlatformMayHaveNoDevices) {
  gpumock::fail("clGetDeviceIDs=CL_DEVICE_NOT_FOUND");
  EXPECT_THAT(rt::platform::get_platforms(opencl).front().get_devices(), IsEmpty());
  EXPECT_RT_ERROR(platform, "no platform has one", rt::device::first(opencl));
}

TEST_F(RuntimeFaults, PlatformsAreUsedFromOpenCl12On) {
  cl_platform_id native = rt::get_native<opencl>(rt::device::first(opencl).get_platform());
  GPUMOCK_SPY(query, clGetPlatformInfo);
  ON_CALL(query, Call(_, CL_PLATFORM_VERSION, _, _, _))
      .WillByDefault(answer_with(std::to_array("OpenCL 1.2 old")));
  EXPECT_EQ(rt::device::first(opencl).get_platform().version(), "OpenCL 1.2 old");

  ON_CALL(query, Call(_, CL_PLATFORM_VERSION, _, _, _))
      .WillByDefault(answer_with(std::to_array("OpenCL 1.1 older")));
  EXPECT_THAT(rt::platform::get_platforms(opencl), IsEmpty());
  EXPECT_RT_ERROR(feature_not_supported, "older than OpenCL 1.2",
                  rt::make_platform<opencl>(native));
}

TEST_F(RuntimeFaults, ADeviceMayLackReorderingAndPartitioning) {
  EXPECT_FALSE(rt::queue(rt::device::first(opencl), {.in_order = false}).is_in_order());

  GPUMOCK_SPY(query, clGetDeviceInfo);
  ON_CALL(query, Call(_, CL_DEVICE_QUEUE_PROPERTIES, _, _, _))
      .WillByDefault(answer_with(cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE}));
  ON_CALL(query, Call(_, CL_DEVICE_PARTITION_PROPERTIES, _, _, _))
      .WillByDefault(answer_with(cl_device_partition_property{0}));
  const rt::device device = rt::device::first(opencl);
  EXPECT_TRUE(rt::queue(device, {.in_order = false}).is_in_order());
  EXPECT_RT_ERROR(feature_not_supported, "cannot be partitioned", device.create_sub_devices(1));
}

}  // namespace runtime_tests::faults
