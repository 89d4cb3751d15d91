// Host functions that run as commands.
#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::native_kernel {
namespace {

struct Arguments {
  void* memory;
  std::size_t size;
  std::uint8_t addend;
};

void CL_CALLBACK add(void* block) {
  const auto* arguments = static_cast<Arguments*>(block);
  auto* bytes = static_cast<std::uint8_t*>(arguments->memory);
  for (std::size_t i = 0; i < arguments->size; ++i) bytes[i] += arguments->addend;
}

class ClNativeKernel : public QueueTest {
 protected:
  void SetUp() override {
    NEEDS_FEATURE(device_value<cl_device_exec_capabilities>(CL_DEVICE_EXECUTION_CAPABILITIES) &
                      CL_EXEC_NATIVE_KERNEL,
                  "native kernels");
  }

  cl_int add_to(cl_mem memory) {
    arguments.memory = memory;
    return clEnqueueNativeKernel(queue, add, &arguments, sizeof arguments, 1, &memory, &location, 0,
                                 nullptr, done.out());
  }

  Memory buffer = buffer_of(counting(16));
  Arguments arguments{nullptr, 16, 10};
  const void* location = &arguments.memory;
  Event done;
};

TEST_F(ClNativeKernel, GetsACopyOfItsArgumentsWithPointersForBuffers) {
  const Event gate = make_user_event();
  EXPECT_OK(clEnqueueBarrierWithWaitList(queue, 1, gate.address(), nullptr));
  EXPECT_OK(add_to(buffer));
  EXPECT_EQ(arguments.memory, buffer.get());
  arguments.addend = 99;
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(contents_of(buffer), counting(16, 11));
  EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_NATIVE_KERNEL});
}

TEST_F(ClNativeKernel, RunsWithoutBuffers) {
  Bytes host = counting(16);
  arguments.memory = host.data();
  EXPECT_OK(clEnqueueNativeKernel(queue, add, &arguments, sizeof arguments, 0, nullptr, nullptr,
                                  NO_EVENTS));
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(host, counting(16, 11));
}

TEST_F(ClNativeKernel, RejectsArgumentsThatContradictEachOther) {
  const auto enqueue = [&](void* block, std::size_t size, cl_uint count, const cl_mem* list,
                           const void** locations) {
    return clEnqueueNativeKernel(queue, add, block, size, count, list, locations, NO_EVENTS);
  };
  const std::size_t size = sizeof arguments;
  EXPECT_BAD_VALUE(
      clEnqueueNativeKernel(queue, nullptr, nullptr, 0, 0, nullptr, nullptr, NO_EVENTS));
  EXPECT_BAD_VALUE(enqueue(nullptr, size, 0, nullptr, nullptr));
  EXPECT_BAD_VALUE(enqueue(nullptr, 0, 1, buffer.address(), &location));
  EXPECT_BAD_VALUE(enqueue(&arguments, 0, 0, nullptr, nullptr));
  EXPECT_BAD_VALUE(enqueue(&arguments, size, 1, nullptr, &location));
  EXPECT_BAD_VALUE(enqueue(&arguments, size, 1, buffer.address(), nullptr));
  EXPECT_BAD_VALUE(enqueue(&arguments, size, 0, buffer.address(), nullptr));
  EXPECT_BAD_VALUE(enqueue(&arguments, size, 0, nullptr, &location));
}

TEST_F(ClNativeKernel, TakesANullBufferButNoImage) {
  SKIP_ON(pocl, "rejects a null buffer");
  arguments.size = 0;
  EXPECT_OK(add_to(nullptr));
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  const Memory image = own(clCreateImage2D(context, 0, &format, 4, 4, 0, nullptr, &error));
  EXPECT_REJECTED(CL_INVALID_MEM_OBJECT, add_to(image));
}

}  // namespace
}  // namespace gpumock::conformance::native_kernel
