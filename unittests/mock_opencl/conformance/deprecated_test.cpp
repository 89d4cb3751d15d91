// The entry points of OpenCL 1.x that later versions replaced.
#include <gpumock/stand_in.hpp>

#include "unittests/mock_opencl/conformance/image_support.hpp"

namespace gpumock::conformance::deprecated {
namespace {

using testing::IsEmpty;

using ClDeprecated = QueueTest;
using ClDeprecatedImage = ImageTest;

TEST_F(ClDeprecated, CreatesAQueueFromFlags) {
  const Queue profiled =
      own(clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &error));
  const Info info{clGetCommandQueueInfo, profiled};
  EXPECT_EQ(info.get<cl_bitfield>(CL_QUEUE_PROPERTIES), cl_bitfield{CL_QUEUE_PROFILING_ENABLE});
  EXPECT_THAT(info.bytes(CL_QUEUE_PROPERTIES_ARRAY), IsEmpty());
  EXPECT_BAD_VALUE(clCreateCommandQueue(context, device, 1 << 20, &error));
  EXPECT_REJECTED(CL_INVALID_DEVICE, clCreateCommandQueue(context, nullptr, 0, &error));
}

TEST_F(ClDeprecated, MarkerFollowsABarrierAndAWaitForEvents) {
  SKIP_ON(pocl, "ends the process in clEnqueueWaitForEvents");
  const Event gate = make_user_event();
  Event marker;
  EXPECT_OK(clEnqueueWaitForEvents(queue, 1, gate.address()));
  EXPECT_OK(clEnqueueBarrier(queue));
  EXPECT_OK(clEnqueueMarker(queue, marker.out()));
  EXPECT_OK(clFlush(queue));
  EXPECT_GT(status_of(marker), CL_COMPLETE);
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clWaitForEvents(1, marker.address()));
  EXPECT_EQ(type_of(marker), cl_command_type{CL_COMMAND_MARKER});
}

TEST_F(ClDeprecated, MarkerAndWaitForEventsNeedEvents) {
  cl_event null_event = nullptr;
  EXPECT_BAD_VALUE(clEnqueueMarker(queue, nullptr));
  EXCEPT_ON(pocl, "calls a bad list of events a bad wait list") {
    EXPECT_BAD_VALUE(clEnqueueWaitForEvents(queue, 0, &null_event));
    EXPECT_BAD_VALUE(clEnqueueWaitForEvents(queue, 1, nullptr));
    EXPECT_REJECTED(CL_INVALID_EVENT, clEnqueueWaitForEvents(queue, 1, &null_event));
  }
}

TEST_F(ClDeprecated, TaskIsOneWorkItem) {
  // On a real driver the kernel runs instead, and the stand-in is no mistake.
  stand_in("count",
           [](const Launch& launch, std::span<std::uint8_t> out) { out[0] = launch.work_items(); });
  const Kernel kernel = make_kernel(
      build("kernel void count(global uchar* out) { *out = get_global_size(0); }"), "count");
  const Memory buffer = buffer_of({0});
  Event done;
  EXPECT_REJECTED(CL_INVALID_KERNEL_ARGS, clEnqueueTask(queue, kernel, NO_EVENTS));
  EXPECT_OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), buffer.address()));
  EXPECT_OK(clEnqueueTask(queue, kernel, 0, nullptr, done.out()));
  EXPECT_EQ(contents_of(buffer), Bytes{1});
  EXCEPT_ON(pocl, "reports a task as an NDRange") {
    EXPECT_EQ(type_of(done), cl_command_type{CL_COMMAND_TASK});
  }
}

TEST_F(ClDeprecatedImage, IsCreatedIn2DAnd3D) {
  Bytes host = counting(volume.size());
  const Memory flat =
      own(clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &rgba8, 8, 4, 0, host.data(), &error));
  const Memory deep = own(
      clCreateImage3D(context, CL_MEM_COPY_HOST_PTR, &rgba8, 8, 4, 3, 0, 0, host.data(), &error));
  EXPECT_EQ(pixels_of(flat, plane.extent), slice(host, 0, plane.size()));
  EXPECT_EQ(pixels_of(deep, volume.extent), host);
}

TEST_F(ClDeprecatedImage, ReportsBadDimensionsAndPitchesAsABadSize) {
  Bytes host(plane.size());
  EXPECT_REJECTED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                  clCreateImage2D(context, 0, nullptr, 8, 4, 0, nullptr, &error));
  EXCEPT_ON(pocl, "has other codes or no checks for these") {
    EXPECT_REJECTED(CL_INVALID_IMAGE_SIZE,
                    clCreateImage2D(context, 0, &rgba8, 0, 4, 0, nullptr, &error));
    EXPECT_REJECTED(CL_INVALID_IMAGE_SIZE, clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &rgba8, 8,
                                                           4, 28, host.data(), &error));
    EXPECT_REJECTED(CL_INVALID_IMAGE_SIZE,
                    clCreateImage3D(context, 0, &rgba8, 8, 4, 1, 0, 0, nullptr, &error));
  }
}

TEST_F(ClDeprecatedImage, SamplerIsCreatedFromItsModes) {
  const auto sampler =
      own(clCreateSampler(context, CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR, &error));
  const Info info{clGetSamplerInfo, sampler};
  EXPECT_TRUE(info.get<cl_bool>(CL_SAMPLER_NORMALIZED_COORDS));
  EXPECT_EQ(info.get<cl_uint>(CL_SAMPLER_ADDRESSING_MODE), cl_uint{CL_ADDRESS_MIRRORED_REPEAT});
  EXPECT_EQ(info.get<cl_uint>(CL_SAMPLER_FILTER_MODE), cl_uint{CL_FILTER_LINEAR});
  EXPECT_THAT(info.bytes(CL_SAMPLER_PROPERTIES), IsEmpty());
  EXCEPT_ON(pocl, "does not check a sampler's modes") {
    EXPECT_BAD_VALUE(clCreateSampler(context, CL_TRUE, 0x7FFF, CL_FILTER_LINEAR, &error));
    EXPECT_BAD_VALUE(clCreateSampler(context, CL_TRUE, CL_ADDRESS_CLAMP, 0x7FFF, &error));
  }
}

}  // namespace
}  // namespace gpumock::conformance::deprecated
