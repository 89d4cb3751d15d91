// Partitioning, and contexts that hold several devices.
#include <gpumock/objects.hpp>

#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::sub_device {
namespace {

using testing::UnorderedElementsAreArray;

using Scheme = std::vector<cl_device_partition_property>;

class ClSubDevice : public DeviceTest {
 protected:
  void SetUp() override {
    NEEDS_FEATURE(
        can_partition(CL_DEVICE_PARTITION_EQUALLY) && can_partition(CL_DEVICE_PARTITION_BY_COUNTS),
        "a device that can be partitioned equally and by counts");
  }

  std::vector<Device> partition(const Scheme& scheme) {
    cl_uint count = 0;
    EXPECT_OK(clCreateSubDevices(device, scheme.data(), 0, nullptr, &count));
    std::vector<cl_device_id> handles(count);
    EXPECT_OK(clCreateSubDevices(device, scheme.data(), count, handles.data(), nullptr));
    return {handles.begin(), handles.end()};
  }

  cl_int try_partition(const Scheme& scheme) {
    cl_uint count = 0;
    return clCreateSubDevices(device, scheme.data(), 0, nullptr, &count);
  }

  static Scheme by_counts(cl_device_partition_property first, cl_device_partition_property second) {
    return {CL_DEVICE_PARTITION_BY_COUNTS, first, second, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END,
            0};
  }

  const cl_uint units = device_value<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
};

TEST_F(ClSubDevice, EqualPartsKnowTheirParentAndScheme) {
  const cl_uint each = units / 2;
  const Scheme scheme{CL_DEVICE_PARTITION_EQUALLY, each, 0};
  const auto parts = partition(scheme);
  EXPECT_EQ(parts.size(), units / each);
  for (const Device& part : parts) {
    const Info info{clGetDeviceInfo, part};
    EXPECT_EQ(info.get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), each);
    EXPECT_EQ(info.get<cl_device_id>(CL_DEVICE_PARENT_DEVICE), device);
    EXPECT_EQ(info.get<cl_platform_id>(CL_DEVICE_PLATFORM), platform);
    EXPECT_EQ(info.list<cl_device_partition_property>(CL_DEVICE_PARTITION_TYPE), scheme);
    EXPECT_LE(info.get<cl_uint>(CL_DEVICE_PARTITION_MAX_SUB_DEVICES), each);
  }
}

TEST_F(ClSubDevice, PartsByCountsHaveTheirCounts) {
  const auto parts = partition(by_counts(1, units - 1));
  ASSERT_EQ(parts.size(), 2U);
  const Info first{clGetDeviceInfo, parts[0]};
  const Info second{clGetDeviceInfo, parts[1]};
  EXPECT_EQ(first.get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), 1U);
  EXPECT_EQ(second.get<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), units - 1);
  EXCEPT_ON(pocl, "drops the end of the list of counts") {
    EXPECT_EQ(second.list<cl_device_partition_property>(CL_DEVICE_PARTITION_TYPE),
              by_counts(1, units - 1));
  }
}

TEST_F(ClSubDevice, IsCounted) {
  const auto parts = partition(by_counts(1, 1));
  cl_device_id part = parts.at(0);
  EXPECT_EQ(Info(clGetDeviceInfo, part).get<cl_uint>(CL_DEVICE_REFERENCE_COUNT), 1U);
  EXPECT_REFCOUNT_DELTA(part, +1, EXPECT_OK(clRetainDevice(part)));
  EXPECT_REFCOUNT_DELTA(part, -1, EXPECT_OK(clReleaseDevice(part)));
}

TEST_F(ClSubDevice, RejectsBadSchemes) {
  cl_uint count = 0;
  EXPECT_BAD_VALUE(clCreateSubDevices(device, nullptr, 0, nullptr, &count));
  EXPECT_BAD_VALUE(try_partition({0x7FFF, 1, 0}));
  EXPECT_BAD_VALUE(try_partition({CL_DEVICE_PARTITION_EQUALLY, 0, 0}));
  EXPECT_REJECTED(CL_INVALID_DEVICE_PARTITION_COUNT, try_partition(by_counts(units, 1)));
  EXCEPT_ON(pocl, "accepts a negative count") {
    EXPECT_REJECTED(CL_INVALID_DEVICE_PARTITION_COUNT, try_partition(by_counts(-1, 2)));
  }
  if (!can_partition(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN)) {
    EXPECT_BAD_VALUE(
        try_partition({CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NUMA, 0}));
  }
  cl_device_id only_one = nullptr;
  EXPECT_BAD_VALUE(clCreateSubDevices(device, by_counts(1, 1).data(), 1, &only_one, nullptr));
}

TEST_F(ClSubDevice, EqualPartsMustBeSmallerThanTheDevice) {
  SKIP_ON(pocl, "accepts the whole device as a part, and gives CL_INVALID_VALUE for more");
  EXPECT_EQ(partition({CL_DEVICE_PARTITION_EQUALLY, units - 1, 0}).size(), units / (units - 1));
  EXPECT_REJECTED(CL_DEVICE_PARTITION_FAILED,
                  try_partition({CL_DEVICE_PARTITION_EQUALLY, units, 0}));
  EXPECT_REJECTED(CL_INVALID_DEVICE_PARTITION_COUNT,
                  try_partition({CL_DEVICE_PARTITION_EQUALLY, units + 1, 0}));
}

TEST_F(ClSubDevice, PartsOfOneContextShareBuffers) {
  const auto parts = partition(by_counts(1, 1));
  const cl_device_id both[] = {parts.at(0), parts.at(1)};
  const Context context = own(clCreateContext(nullptr, 2, both, nullptr, nullptr, &error));
  EXCEPT_ON(pocl, "replaces sub-devices by their root") {
    EXPECT_THAT(Info(clGetContextInfo, context).list<cl_device_id>(CL_CONTEXT_DEVICES),
                UnorderedElementsAreArray(both));
  }

  const Queue writer = own(clCreateCommandQueueWithProperties(context, both[0], nullptr, &error));
  const Queue reader = own(clCreateCommandQueueWithProperties(context, both[1], nullptr, &error));
  const Memory buffer = own(clCreateBuffer(context, 0, 64, nullptr, &error));
  const Bytes sent = counting(64);
  Bytes received(64);
  Event written;
  EXPECT_OK(clEnqueueWriteBuffer(writer, buffer, CL_FALSE, 0, 64, sent.data(), 0, nullptr,
                                 written.out()));
  EXPECT_OK(clFlush(writer));
  EXPECT_OK(clEnqueueReadBuffer(reader, buffer, CL_TRUE, 0, 64, received.data(), 1,
                                written.address(), nullptr));
  EXPECT_EQ(received, sent);
}

TEST_F(ClSubDevice, OutsideTheContextIsRejected) {
  SKIP_ON(pocl, "replaces sub-devices by their root");
  const auto parts = partition(by_counts(1, 1));
  const Context context =
      own(clCreateContext(nullptr, 1, parts.at(0).address(), nullptr, nullptr, &error));
  cl_device_id outsider = parts.at(1);
  const char* source = "kernel void nothing() {}";
  const Program program = own(clCreateProgramWithSource(context, 1, &source, nullptr, &error));
  std::size_t size = 0;
  EXPECT_REJECTED_AS("wrong-context", CL_INVALID_DEVICE,
                     clCreateCommandQueueWithProperties(context, outsider, nullptr, &error));
  EXPECT_REJECTED_AS("wrong-context", CL_INVALID_DEVICE,
                     clBuildProgram(program, 1, &outsider, "", nullptr, nullptr));
  EXPECT_REJECTED_AS(
      "wrong-context", CL_INVALID_DEVICE,
      clGetProgramBuildInfo(program, outsider, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size));
}

TEST_F(ClSubDevice, RunsOnlyKernelsThatWereBuiltForIt) {
  SKIP_ON(pocl, "replaces sub-devices by their root");
  const auto parts = partition(by_counts(1, 1));
  const cl_device_id both[] = {parts.at(0), parts.at(1)};
  const Context context = own(clCreateContext(nullptr, 2, both, nullptr, nullptr, &error));
  const char* source = "kernel void nothing() {}";
  const Program program = own(clCreateProgramWithSource(context, 1, &source, nullptr, &error));
  EXPECT_OK(clBuildProgram(program, 1, both, "", nullptr, nullptr));
  EXPECT_EQ(
      Info(clGetProgramBuildInfo, program, both[0]).get<cl_build_status>(CL_PROGRAM_BUILD_STATUS),
      CL_BUILD_SUCCESS);
  EXPECT_EQ(
      Info(clGetProgramBuildInfo, program, both[1]).get<cl_build_status>(CL_PROGRAM_BUILD_STATUS),
      CL_BUILD_NONE);

  const Kernel kernel = own(clCreateKernel(program, "nothing", &error));
  const Queue queue = own(clCreateCommandQueueWithProperties(context, both[1], nullptr, &error));
  const std::size_t one = 1;
  EXPECT_REJECTED(CL_INVALID_PROGRAM_EXECUTABLE,
                  clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, NO_EVENTS));
}

}  // namespace
}  // namespace gpumock::conformance::sub_device
