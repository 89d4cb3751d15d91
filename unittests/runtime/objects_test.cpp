// Discovery, identity and sharing between threads.
#include <array>
#include <thread>
#include <unordered_set>
#include <vector>

#include "support.hpp"

namespace runtime_tests::objects {

class RuntimeObjects : public QueueTest {};
class RuntimeLifetime : public gpumock::FakeTest {};

void on_four_threads(const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int index = 0; index < 4; ++index) threads.emplace_back(work, index);
}

template <typename T>
T native_info(const rt::device& device, cl_device_info name) {
  T value{};
  EXPECT_EQ(clGetDeviceInfo(native_of(device).get(), name, sizeof value, &value, nullptr),
            CL_SUCCESS);
  return value;
}

TEST_F(RuntimeObjects, TheFirstDeviceIsOnAListedPlatform) {
  const rt::platform platform = device.get_platform();
  EXPECT_THAT(rt::platform::get_platforms(), testing::Contains(platform));
  EXPECT_TRUE(platform.get_devices().front() == device);
  EXPECT_TRUE(context.get_platform() == platform);
  EXPECT_EQ(queue.get_backend(), opencl);
  EXPECT_THAT(platform.version(), testing::StartsWith("OpenCL "));
}

TEST_F(RuntimeObjects, ADeviceReportsWhatItsDriverDoes) {
  using Text = std::array<char, 1024>;
  EXPECT_EQ(device.name(), native_info<Text>(device, CL_DEVICE_NAME).data());
  EXPECT_EQ(device.compute_units(), native_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  EXPECT_EQ(device.memory_size(), native_info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE));
  EXPECT_EQ(device.max_work_group_size(),
            native_info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  EXPECT_EQ(device.type() == rt::device_type::gpu,
            (native_info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0);
}

TEST_F(RuntimeObjects, ExtensionsMatchByWholeName) {
  EXPECT_TRUE(device.get_platform().has_extension("cl_khr_icd"));
  EXPECT_TRUE(device.has_extension("cl_khr_icd"));
  EXPECT_FALSE(device.has_extension("cl_khr_ic"));
  EXPECT_FALSE(device.has_extension(""));
}

TEST_F(RuntimeObjects, SubDevicesSplitADeviceAndRunCommands) {
  if (!device.can_partition()) GTEST_SKIP() << "the device has no sub-devices";
  const std::vector<rt::device> parts = device.create_sub_devices(1);
  ASSERT_EQ(parts.size(), device.compute_units());
  EXPECT_FALSE(device.is_sub_device());
  EXPECT_TRUE(parts[0].is_sub_device());
  EXPECT_EQ(parts[0].compute_units(), 1U);

  const rt::queue part_queue(parts[0]);
  const rt::buffer buffer(part_queue.get_context(), sizeof(int));
  std::array<int, 1> value{};
  part_queue.copy(buffer, value, part_queue.fill(buffer, 5)).wait();
  EXPECT_EQ(value[0], 5);
  EXPECT_TRUE(part_queue.get_device() == parts[0]);
}

TEST_F(RuntimeObjects, EqualityAndHashFollowTheNativeObject) {
  const rt::queue same = rt::make_queue<opencl>(native_of(queue).get(), context);
  const rt::queue other(device);
  EXPECT_TRUE(same == queue);
  EXPECT_TRUE(other != queue);
  EXPECT_EQ((std::unordered_set{queue, same, other}.size()), 2U);
  EXPECT_TRUE(rt::event() == rt::event());
  EXPECT_TRUE(rt::event() != Gate(context).event());
}

TEST_F(RuntimeObjects, QueuesOfADeviceShareItsDefaultContext) {
  EXPECT_TRUE(rt::queue(rt::device::first(opencl)).get_context() == context);
  EXPECT_TRUE(rt::context(device) != context);
}

TEST_F(RuntimeObjects, ThreadsCopyAndWrapOneObject) {
  const rt::buffer buffer(context, 4);
  const auto native = native_of(buffer);
  const auto churn = [&](int /*thread*/) {
    for (int round = 0; round < 200; ++round) {
      const rt::buffer copy = buffer;  // NOLINT(performance-unnecessary-copy-initialization)
      EXPECT_TRUE(rt::make_buffer<opencl>(native_of(copy).get(), context) == buffer);
    }
  };
  EXPECT_REFCOUNT_DELTA(native.get(), 0, on_four_threads(churn));
}

TEST_F(RuntimeObjects, ThreadsLaunchOneKernelWithTheirOwnArguments) {
  const auto shared = native_of(build_kernels(context).get_kernel("scale"));
  on_four_threads([&](int thread) {
    const rt::kernel scale = rt::make_kernel<opencl>(shared.get(), context);
    const rt::buffer buffer(context, sizeof(int));
    for (int round = 0; round < 50; ++round) {
      std::array<int, 1> value{};
      queue.fill(buffer, round);
      queue.launch(scale, 1, {buffer, thread + 2});
      queue.copy(buffer, value).wait();
      EXPECT_EQ(value[0], round * (thread + 2));
    }
  });
}

TEST_F(RuntimeLifetime, TheDefaultContextGoesWithItsLastUser) {
  const rt::device device = rt::device::first(opencl);
  std::array<std::optional<rt::queue>, 4> queues;
  on_four_threads([&](int thread) { queues.at(thread).emplace(device); });
  EXPECT_THAT(gpumock::live<cl_context>(), testing::SizeIs(1));
  queues = {};
  EXPECT_THAT(gpumock::live<cl_context>(), testing::IsEmpty());
}

TEST_F(RuntimeLifetime, CopyingMakesNoDriverCall) {
  const rt::queue queue(rt::device::first(opencl));
  const std::size_t calls_before = gpumock::calls().size();
  EXPECT_THAT(std::vector<rt::queue>(10, queue), testing::Each(queue));
  EXPECT_EQ(gpumock::calls().size(), calls_before);
}

}  // namespace runtime_tests::objects
