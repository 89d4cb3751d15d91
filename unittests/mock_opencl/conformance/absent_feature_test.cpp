// What OpenCL 3.0 requires of a device that lacks an optional feature.
#include <CL/cl_gl.h>

#include "unittests/mock_opencl/conformance/image_support.hpp"

namespace gpumock::conformance::absent_feature {
namespace {

using testing::Each;
using testing::IsEmpty;

#define EXPECT_UNSUPPORTED(code, ...) EXPECT_REJECTED_AS("unsupported-call", code, __VA_ARGS__)

class ClAbsentFeature : public ImageTest {
 protected:
  void expect_zero(std::initializer_list<cl_device_info> names) const {
    for (const cl_device_info name : names) {
      EXPECT_THAT(Info(clGetDeviceInfo, device).bytes(name), Each(0))
          << "query 0x" << std::hex << name;
    }
  }

  static constexpr const char* source = "kernel void nothing() {}";
  std::size_t size = 0;
};

TEST_F(ClAbsentFeature, Pipes) {
  NEEDS_FEATURE(!device_value<cl_bool>(CL_DEVICE_PIPE_SUPPORT), "a device without pipes");
  expect_zero({CL_DEVICE_MAX_PIPE_ARGS, CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS,
               CL_DEVICE_PIPE_MAX_PACKET_SIZE});
  EXPECT_UNSUPPORTED(CL_INVALID_OPERATION, clCreatePipe(context, 0, 4, 4, nullptr, &error));
  EXPECT_UNSUPPORTED(CL_INVALID_MEM_OBJECT,
                     clGetPipeInfo(make_buffer(4), CL_PIPE_PACKET_SIZE, 0, nullptr, &size));
}

TEST_F(ClAbsentFeature, DeviceSideQueues) {
  const Bytes capabilities =
      Info{clGetDeviceInfo, device}.bytes(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES);
  NEEDS_FEATURE(capabilities == Bytes(capabilities.size()), "a device without device-side queues");
  EXCEPT_ON(pocl | nvidia, "gives 4 bytes for a bit field") {
    EXPECT_EQ(capabilities.size(), sizeof(cl_bitfield));
  }
  expect_zero({CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE,
               CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, CL_DEVICE_MAX_ON_DEVICE_QUEUES,
               CL_DEVICE_MAX_ON_DEVICE_EVENTS});
  const cl_queue_properties on_device[] = {
      CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  EXCEPT_ON(pocl | nvidia, "ends the process on a device-side queue, or makes one") {
    EXPECT_UNSUPPORTED(CL_INVALID_QUEUE_PROPERTIES,
                       clCreateCommandQueueWithProperties(context, device, on_device, &error));
  }
  EXPECT_UNSUPPORTED(CL_INVALID_OPERATION, clSetDefaultDeviceCommandQueue(context, device, queue));
  EXCEPT_ON(nvidia, "gives 4 bytes for a handle") {
    EXPECT_EQ(Info(clGetCommandQueueInfo, queue).get<cl_command_queue>(CL_QUEUE_DEVICE_DEFAULT),
              nullptr);
  }
  EXPECT_REJECTED(CL_INVALID_COMMAND_QUEUE,
                  clGetCommandQueueInfo(queue, CL_QUEUE_SIZE, 0, nullptr, &size));
}

TEST_F(ClAbsentFeature, IntermediateLanguages) {
  NEEDS_FEATURE(Info(clGetDeviceInfo, device).text(CL_DEVICE_IL_VERSION).empty(),
                "a device without intermediate languages");
  const cl_uint header[] = {0x07230203, 0x00010000, 0, 1, 0};
  EXCEPT_ON(pocl, "rejects the module instead, and aborts on a specialization constant") {
    EXPECT_REJECTED(CL_INVALID_OPERATION,
                    clCreateProgramWithIL(context, header, sizeof header, &error));
    EXPECT_REJECTED(CL_INVALID_OPERATION, clSetProgramSpecializationConstant(
                                              make_program(source), 0, sizeof size, &size));
  }
}

TEST_F(ClAbsentFeature, SubGroups) {
  NEEDS_FEATURE(!device_value<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS),
                "a device without sub-groups");
  expect_zero({CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS});
  EXPECT_FALSE(has_extension("cl_khr_subgroups"));
  const Kernel kernel = make_kernel(build(source), "nothing");
  EXPECT_UNSUPPORTED(CL_INVALID_OPERATION,
                     clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0,
                                             nullptr, sizeof size, &size, nullptr));
}

TEST_F(ClAbsentFeature, ProgramConstructorsAndDestructors) {
  const Program program = build(source);
  const Info info{clGetProgramInfo, program};
  EXPECT_FALSE(info.get<cl_bool>(CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT));
  EXPECT_FALSE(info.get<cl_bool>(CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT));
  EXPECT_UNSUPPORTED(CL_INVALID_OPERATION, clSetProgramReleaseCallback(
                                               program, [](cl_program, void*) {}, nullptr));
}

TEST_F(ClAbsentFeature, ImagesOverBuffersIn2D) {
  NEEDS_FEATURE(!device_value<cl_uint>(CL_DEVICE_IMAGE_PITCH_ALIGNMENT),
                "a device without 2D images over buffers");
  EXPECT_FALSE(has_extension("cl_khr_image2d_from_buffer"));
  const Memory buffer = make_buffer(plane.size());
  cl_image_desc description = plane.description;
  description.buffer = buffer;
  EXPECT_REJECTED(CL_INVALID_OPERATION, create_image(description));
}

TEST_F(ClAbsentFeature, ReadWriteImages) {
  NEEDS_FEATURE(!device_value<cl_uint>(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS),
                "a device without read-write images");
  EXPECT_THAT(formats(CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_OBJECT_IMAGE2D), IsEmpty());
}

TEST_F(ClAbsentFeature, HostTimers) {
  NEEDS_FEATURE(!Info(clGetPlatformInfo, platform).get<cl_ulong>(CL_PLATFORM_HOST_TIMER_RESOLUTION),
                "a platform without host timers");
  cl_ulong times[2] = {};
  EXPECT_REJECTED(CL_INVALID_OPERATION, clGetHostTimer(device, times));
  EXPECT_REJECTED(CL_INVALID_OPERATION, clGetDeviceAndHostTimer(device, &times[0], &times[1]));
}

TEST_F(ClAbsentFeature, SharingWithOpenGl) {
  // No specification covers calls of an extension that is not advertised: NVIDIA crashes on one.
  GPUMOCK_NEEDS_FAKE();
  EXPECT_UNSUPPORTED(CL_INVALID_OPERATION,
                     clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, 1, &error));
  cl_gl_object_type type = 0;
  EXPECT_UNSUPPORTED(CL_INVALID_OPERATION, clGetGLObjectInfo(make_buffer(4), &type, nullptr));
}

TEST_F(ClAbsentFeature, ChangingAQueuesProperties) {
  SKIP_ON(pocl, "crashes in clSetCommandQueueProperty");
  SKIP_ON(nvidia, "still accepts this call of OpenCL 1.0");
  EXPECT_UNSUPPORTED(CL_INVALID_OPERATION,
                     clSetCommandQueueProperty(queue, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, nullptr));
}

}  // namespace
}  // namespace gpumock::conformance::absent_feature
