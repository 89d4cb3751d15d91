// Creating contexts, their queries and their lifetime.
#include <gpumock/objects.hpp>

#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::context {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

using Properties = std::vector<cl_context_properties>;

class ClContext : public DeviceTest {
 protected:
  cl_context create(const Properties& properties) {
    return clCreateContext(properties.data(), 1, &device, nullptr, nullptr, &error);
  }

  const cl_context_properties this_platform = reinterpret_cast<cl_context_properties>(platform);
  const Properties on_platform{CL_CONTEXT_PLATFORM, this_platform, 0};
};

TEST_F(ClContext, DescribesItself) {
  const Context context = make_context();
  const Info info{clGetContextInfo, context};
  EXPECT_EQ(info.get<cl_uint>(CL_CONTEXT_REFERENCE_COUNT), 1U);
  EXPECT_EQ(info.get<cl_uint>(CL_CONTEXT_NUM_DEVICES), 1U);
  EXPECT_THAT(info.list<cl_device_id>(CL_CONTEXT_DEVICES), ElementsAre(device));
  EXPECT_THAT(info.bytes(CL_CONTEXT_PROPERTIES), IsEmpty());
  info.expect_bad_queries_rejected(CL_CONTEXT_DEVICES);
}

TEST_F(ClContext, ReturnsItsPropertiesAsGiven) {
  for (const Properties& properties :
       {on_platform,
        {CL_CONTEXT_INTEROP_USER_SYNC, CL_TRUE, CL_CONTEXT_PLATFORM, this_platform, 0}}) {
    if (properties != on_platform && departs(nvidia, "rejects CL_CONTEXT_INTEROP_USER_SYNC"))
      continue;
    const Context context = own(create(properties));
    EXPECT_EQ(Info(clGetContextInfo, context).list<cl_context_properties>(CL_CONTEXT_PROPERTIES),
              properties);
  }
}

TEST_F(ClContext, IgnoresDuplicateDevices) {
  SKIP_ON(nvidia, "rejects a repeated device");
  const cl_device_id twice[] = {device, device};
  const Context context = own(clCreateContext(nullptr, 2, twice, nullptr, nullptr, &error));
  EXPECT_THAT(Info(clGetContextInfo, context).list<cl_device_id>(CL_CONTEXT_DEVICES),
              ElementsAre(device));
}

TEST_F(ClContext, IsMadeFromADeviceType) {
  const Context context = own(
      clCreateContextFromType(on_platform.data(), CL_DEVICE_TYPE_ALL, nullptr, nullptr, &error));
  EXPECT_THAT(Info(clGetContextInfo, context).list<cl_device_id>(CL_CONTEXT_DEVICES),
              Contains(device));

  EXCEPT_ON(pocl, "returns a broken context beside the error") {
    const Context absent{clCreateContextFromType(on_platform.data(), CL_DEVICE_TYPE_ACCELERATOR,
                                                 nullptr, nullptr, &error)};
    EXPECT_EQ(error, CL_DEVICE_NOT_FOUND);
    EXPECT_EQ(absent.get(), nullptr);
  }
}

TEST_F(ClContext, RejectsBadArguments) {
  const cl_device_id with_null[] = {device, nullptr};
  const auto* properties = on_platform.data();
  EXPECT_BAD_VALUE(clCreateContext(properties, 0, &device, nullptr, nullptr, &error));
  EXPECT_BAD_VALUE(clCreateContext(properties, 1, nullptr, nullptr, nullptr, &error));
  EXCEPT_ON(nvidia, "accepts user data without a callback") {
    EXPECT_BAD_VALUE(clCreateContext(properties, 1, &device, nullptr, this, &error));
    EXPECT_BAD_VALUE(
        clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, nullptr, this, &error));
  }
  EXPECT_REJECTED(CL_INVALID_DEVICE,
                  clCreateContext(properties, 2, with_null, nullptr, nullptr, &error));
  EXCEPT_ON(pocl, "finds no device for an invalid type") {
    EXPECT_REJECTED(CL_INVALID_DEVICE_TYPE,
                    clCreateContextFromType(properties, 1 << 20, nullptr, nullptr, &error));
  }
}

TEST_F(ClContext, RejectsBadProperties) {
  SKIP_ON(nvidia, "calls unknown properties bad values, and accepts repeated ones");
  EXPECT_REJECTED(CL_INVALID_PROPERTY, create({0x7FFF, 1, 0}));
  EXPECT_REJECTED(CL_INVALID_PROPERTY, create({CL_CONTEXT_PLATFORM, this_platform,
                                               CL_CONTEXT_PLATFORM, this_platform, 0}));
  EXCEPT_ON(pocl, "accepts any value for this property") {
    EXPECT_REJECTED(CL_INVALID_PROPERTY, create({CL_CONTEXT_INTEROP_USER_SYNC, 7, 0}));
  }
}

TEST_F(ClContext, IsCounted) {
  const Context context = make_context();
  EXPECT_REFCOUNT_DELTA(context.get(), +1, EXPECT_OK(clRetainContext(context)));
  EXPECT_REFCOUNT_DELTA(context.get(), -1, EXPECT_OK(clReleaseContext(context)));
}

TEST_F(ClContext, LivesWhileItHasChildren) {
  Context context = make_context();
  const Queue queue = make_queue(context);
  context.reset();

  auto* const parent = Info{clGetCommandQueueInfo, queue}.get<cl_context>(CL_QUEUE_CONTEXT);
  EXPECT_OK(clRetainContext(parent));
  context = Context{parent};
  const Memory buffer = own(clCreateBuffer(context, 0, 4, nullptr, &error));
  EXPECT_OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, "abc", NO_EVENTS));
}

}  // namespace
}  // namespace gpumock::conformance::context
