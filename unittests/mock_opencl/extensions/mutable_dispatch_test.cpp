#include "mock_opencl/mutable_dispatch_api.hpp"
#include "unittests/mock_opencl/extensions/support.hpp"

namespace gpumock::conformance::mutable_dispatch {
namespace {

using opencl::DispatchUpdate;
using Bytes = std::vector<std::uint8_t>;

#define OF_EXTENSION(function) fetch<decltype(opencl::function)>(#function)

constexpr std::size_t one = 1;
constexpr std::size_t two = 2;
constexpr std::size_t four = 4;

class ClMutableDispatch : public ExtensionTest {
 protected:
  void SetUp() override {
    NEEDS_FEATURE(version_of(opencl::mutable_dispatch_extension) >= opencl::revision::update_arrays,
                  "cl_khr_command_buffer_mutable_dispatch");
    Bytes zeros(four);
    for (cl_mem& memory : memories)
      memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, four, zeros.data(), &error);
  }
  void TearDown() override {
    ExtensionTest::TearDown();
    if (buffer) EXPECT_OK(OF_EXTENSION(clReleaseCommandBufferKHR)(buffer));
    for (cl_mem memory : memories) {
      if (memory) EXPECT_OK(clReleaseMemObject(memory));
    }
  }

  // Adds one to the first two bytes of the first memory.
  void record(const std::vector<cl_properties>& properties = {0},
              cl_properties flags = CL_COMMAND_BUFFER_MUTABLE_KHR) {
    const cl_properties own[] = {CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0};
    cl_command_queue on = queue;
    buffer = OF_EXTENSION(clCreateCommandBufferKHR)(1, &on, own, &error);
    const Kernel kernel = make_add_one();
    EXPECT_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), memories));
    EXPECT_OK(OF_EXTENSION(clCommandNDRangeKernelKHR)(buffer, nullptr, properties.data(), kernel, 1,
                                                      nullptr, &two, &one, 0, nullptr, nullptr,
                                                      &command));
    EXPECT_OK(OF_EXTENSION(clFinalizeCommandBufferKHR)(buffer));
  }
  cl_int update(std::vector<DispatchUpdate> updates) {
    const std::vector types(updates.size(), DispatchUpdate::type);
    std::vector<const void*> pointers;
    for (DispatchUpdate& each : updates) {
      if (!each.command) each.command = command;
      pointers.push_back(&each);
    }
    return OF_EXTENSION(clUpdateMutableCommandsKHR)(buffer, types.size(), types.data(),
                                                    pointers.data());
  }
  void run() {
    EXPECT_OK(OF_EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, buffer, 0, nullptr, nullptr));
    EXPECT_OK(clFinish(queue));
  }
  Bytes contents(int which) {
    Bytes bytes(four);
    EXPECT_OK(clEnqueueReadBuffer(queue, memories[which], CL_TRUE, 0, four, bytes.data(), 0,
                                  nullptr, nullptr));
    return bytes;
  }

  cl_mem memories[2] = {};
  cl_command_buffer_khr buffer = nullptr;
  cl_mutable_command_khr command = nullptr;
};

TEST_F(ClMutableDispatch, LaterRunsTakeTheNewArgumentsAndRange) {
  record();
  run();
  const DispatchUpdate::Setting second{0, sizeof(cl_mem), &memories[1]};
  EXPECT_OK(update({{.num_args = 1, .arg_list = &second}, {.global_work_offset = &one}}));
  run();
  EXPECT_EQ(contents(0), (Bytes{1, 1, 0, 0}));
  EXPECT_EQ(contents(1), (Bytes{0, 1, 1, 0}));
  const Info info{OF_EXTENSION(clGetMutableCommandInfoKHR), command};
  EXPECT_EQ(info.get<std::size_t>(CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR), one);
  EXPECT_EQ(info.get<cl_command_buffer_khr>(CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR), buffer);
}

TEST_F(ClMutableDispatch, NothingChangesIfOneUpdateFails) {
  record({CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR, 0});
  EXPECT_REJECTED(CL_INVALID_OPERATION,
                  update({{.global_work_size = &four}, {.global_work_offset = &one}}));
  EXPECT_REJECTED(CL_INVALID_VALUE, update({{.work_dim = 2, .global_work_size = &four}}));
  EXPECT_REJECTED(CL_INVALID_VALUE, update({{.num_args = 1}}));
  run();
  EXPECT_EQ(contents(0), (Bytes{1, 1, 0, 0}));
}

TEST_F(ClMutableDispatch, APromiseOfNoMoreGroupsIsKept) {
  record({CL_MUTABLE_DISPATCH_ASSERTS_KHR, CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR,
          0});
  EXPECT_REJECTED(CL_INVALID_OPERATION, update({{.global_work_size = &four}}));
  EXPECT_OK(update({{.global_work_size = &four, .local_work_size = &two}}));
  run();
  EXPECT_EQ(contents(0), (Bytes{1, 1, 1, 1}));
}

TEST_F(ClMutableDispatch, TheBufferMustBeMutable) {
  record({0}, 0);
  EXPECT_REJECTED(CL_INVALID_OPERATION, update({{.global_work_size = &four}}));
}

}  // namespace
}  // namespace gpumock::conformance::mutable_dispatch
