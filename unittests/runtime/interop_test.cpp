// Native objects inside the runtime, and the runtime's objects in native calls.
#include <array>

#include "support.hpp"

namespace runtime_tests::interop {

static_assert(maps_to<opencl, rt::platform, cl_platform_id> &&
              maps_to<opencl, rt::device, cl_device_id> &&
              maps_to<opencl, rt::context, cl_context> &&
              maps_to<opencl, rt::queue, cl_command_queue> &&
              maps_to<opencl, rt::event, cl_event> && maps_to<opencl, rt::buffer, cl_mem> &&
              maps_to<opencl, rt::program, cl_program> && maps_to<opencl, rt::kernel, cl_kernel> &&
              maps_to<opencl, rt::executable_graph, cl_command_buffer_khr>);

class RuntimeInterop : public QueueTest {};

TEST_F(RuntimeInterop, PlatformsAndRootDevicesRoundTrip) {
  const rt::platform platform = device.get_platform();
  EXPECT_TRUE(rt::make_platform<opencl>(rt::get_native<opencl>(platform)) == platform);
  const rt::device made = rt::make_device<opencl>(native_of(device).get());
  EXPECT_TRUE(made == device);
  EXPECT_TRUE(made.get_platform() == platform);
}

TEST_F(RuntimeInterop, NativeObjectsWorkAfterTheirCreatorLetsGo) {
  std::array values{1, 2, 3};
  const auto native_device = native_of(device);
  cl_device_id id = native_device.get();
  Owned<cl_context> native_context(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr));
  Owned<cl_command_queue> native_queue(clCreateCommandQueue(native_context.get(), id, 0, nullptr));
  Owned<cl_mem> native_buffer(clCreateBuffer(native_context.get(), CL_MEM_COPY_HOST_PTR,
                                             sizeof values, values.data(), nullptr));

  const rt::context made_context = rt::make_context<opencl>(native_context.get());
  const rt::queue made_queue = rt::make_queue<opencl>(native_queue.get(), made_context);
  const rt::buffer made_buffer = rt::make_buffer<opencl>(native_buffer.get(), made_context);
  native_context.reset();
  native_queue.reset();
  native_buffer.reset();

  EXPECT_TRUE(made_context.get_devices() == std::vector{device});
  EXPECT_TRUE(made_queue.get_device() == device);
  EXPECT_TRUE(made_queue.is_in_order());
  EXPECT_EQ(made_buffer.byte_size(), sizeof values);
  made_queue.launch(build_kernels(made_context).get_kernel("scale"), 3, {made_buffer, 10});
  made_queue.copy(made_buffer, values).wait();
  EXPECT_THAT(values, testing::ElementsAre(10, 20, 30));
}

TEST_F(RuntimeInterop, NativeHandlesWorkAfterTheRuntimeLetsGo) {
  Owned<cl_command_queue> native_queue;
  Owned<cl_mem> native_buffer;
  {
    const rt::queue own_queue{rt::context(device), device};
    const rt::buffer buffer(own_queue.get_context(), sizeof(int));
    own_queue.fill(buffer, 42);
    native_queue = native_of(own_queue);
    native_buffer = native_of(buffer);
  }
  int value = 0;
  EXPECT_EQ(clEnqueueReadBuffer(native_queue.get(), native_buffer.get(), CL_TRUE, 0, sizeof value,
                                &value, 0, nullptr, nullptr),
            CL_SUCCESS);
  EXPECT_EQ(value, 42);
}

TEST_F(RuntimeInterop, MadeObjectsKnowWhatTheNativeOnesAre) {
  const rt::queue unordered(device, {.in_order = false});
  EXPECT_EQ(rt::make_queue<opencl>(native_of(unordered).get(), context).is_in_order(),
            unordered.is_in_order());

  const rt::program program =
      rt::make_program<opencl>(native_of(build_kernels(context)).get(), context);
  const rt::kernel kernel =
      rt::make_kernel<opencl>(native_of(program.get_kernel("scale")).get(), context);
  EXPECT_EQ(kernel.name(), "scale");
  EXPECT_RT_ERROR(kernel_argument, "takes 2 arguments", queue.launch(kernel, 1));
}

TEST_F(RuntimeInterop, TwoObjectsForOneContextMix) {
  const rt::buffer buffer(rt::make_context<opencl>(native_of(context).get()), sizeof(int));
  std::array<int, 1> value{};
  queue.copy(buffer, value, queue.fill(buffer, 7)).wait();
  EXPECT_EQ(value[0], 7);
}

TEST_F(RuntimeInterop, TheWrongContextIsRefusedAndKeepsNoReference) {
  const rt::context other(device);
  const auto native = native_of(rt::buffer(context, 4));
  const auto make_buffer = [&] { rt::make_buffer<opencl>(native.get(), other); };
  EXPECT_REFCOUNT_DELTA(native.get(), 0,
                        EXPECT_RT_ERROR(invalid, "another context", make_buffer()));

  const rt::program program = build_kernels(context);
  EXPECT_RT_ERROR(invalid, "another context",
                  rt::make_queue<opencl>(native_of(queue).get(), other));
  EXPECT_RT_ERROR(invalid, "another context",
                  rt::make_event<opencl>(native_of(Gate(context).event()).get(), other));
  EXPECT_RT_ERROR(invalid, "another context",
                  rt::make_program<opencl>(native_of(program).get(), other));
  EXPECT_RT_ERROR(invalid, "another context",
                  rt::make_kernel<opencl>(native_of(program.get_kernel("scale")).get(), other));
}

TEST_F(RuntimeInterop, NullHandlesAreRefused) {
  EXPECT_RT_ERROR(invalid, "null", rt::make_platform<opencl>(nullptr));
  EXPECT_RT_ERROR(invalid, "null", rt::make_device<opencl>(nullptr));
  EXPECT_RT_ERROR(invalid, "null", rt::make_context<opencl>(nullptr));
  EXPECT_RT_ERROR(invalid, "null", rt::make_buffer<opencl>(nullptr, context));
}

TEST_F(RuntimeInterop, AnImageIsNoBuffer) {
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc shape{
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 2};
  const Owned<cl_mem> image(
      clCreateImage(native_of(context).get(), 0, &format, &shape, nullptr, nullptr));
  if (!image) GTEST_SKIP() << "the device has no images";
  EXPECT_RT_ERROR(invalid, "not a buffer", rt::make_buffer<opencl>(image.get(), context));
}

}  // namespace runtime_tests::interop
