// Finding devices, every device query, and the timers.
#include <algorithm>
#include <bit>

#include "unittests/mock_opencl/conformance/support.hpp"

namespace gpumock::conformance::device {
namespace {

using testing::AnyOf;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::StartsWith;
using testing::UnorderedElementsAreArray;

using ClDevice = DeviceTest;

struct Limit {
  cl_device_info name;
  std::size_t size;
  cl_ulong minimum;
};

void expect_limits(cl_device_id device, std::initializer_list<Limit> limits) {
  for (const Limit& limit : limits) {
    const Bytes bytes = Info{clGetDeviceInfo, device}.bytes(limit.name);
    ASSERT_EQ(bytes.size(), limit.size) << "query 0x" << std::hex << limit.name;
    cl_ulong value = 0;
    std::memcpy(&value, bytes.data(), bytes.size());
    EXPECT_GE(value, limit.minimum) << "query 0x" << std::hex << limit.name;
  }
}

std::vector<std::string> names_in(const Info& info, cl_device_info name) {
  std::vector<std::string> names;
  for (const auto& entry : info.list<cl_name_version>(name)) names.emplace_back(entry.name);
  return names;
}

TEST_F(ClDevice, IsFoundByItsTypeAndAsTheDefault) {
  const auto type = device_value<cl_device_type>(CL_DEVICE_TYPE) & ~CL_DEVICE_TYPE_DEFAULT;
  for (const cl_device_type wanted : {type, type | CL_DEVICE_TYPE_ACCELERATOR}) {
    cl_uint count = 0;
    EXPECT_OK(clGetDeviceIDs(platform, wanted, 0, nullptr, &count));
    std::vector<cl_device_id> devices(count);
    EXPECT_OK(clGetDeviceIDs(platform, wanted, count, devices.data(), nullptr));
    EXPECT_THAT(devices, Contains(device));
  }
  cl_uint count = 0;
  EXPECT_OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 0, nullptr, &count));
  EXPECT_EQ(count, 1U);
}

TEST_F(ClDevice, OfAnAbsentTypeIsNotFound) {
  cl_device_id found = nullptr;
  EXPECT_CODE(CL_DEVICE_NOT_FOUND,
              clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &found, nullptr));
  EXPECT_EQ(found, nullptr);
}

TEST_F(ClDevice, SearchRejectsBadArguments) {
  cl_device_id found = nullptr;
  EXPECT_BAD_VALUE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, &found, nullptr));
  EXPECT_BAD_VALUE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, nullptr, nullptr));
  EXCEPT_ON(pocl, "finds no device for an invalid type") {
    EXPECT_REJECTED(CL_INVALID_DEVICE_TYPE, clGetDeviceIDs(platform, 0, 1, &found, nullptr));
    EXPECT_REJECTED(CL_INVALID_DEVICE_TYPE, clGetDeviceIDs(platform, 1 << 20, 1, &found, nullptr));
  }
}

TEST_F(ClDevice, DescribesItself) {
  const Info info{clGetDeviceInfo, device};
  for (const cl_device_info name : {CL_DEVICE_NAME, CL_DEVICE_VENDOR, CL_DRIVER_VERSION}) {
    EXPECT_NE(info.text(name), "");
  }
  EXPECT_EQ(info.get<cl_platform_id>(CL_DEVICE_PLATFORM), platform);
  EXPECT_EQ(info.text(CL_DEVICE_PROFILE), "FULL_PROFILE");
  EXPECT_THAT(info.text(CL_DEVICE_VERSION), StartsWith("OpenCL 3.0 "));
  EXPECT_EQ(CL_VERSION_MAJOR(info.get<cl_version>(CL_DEVICE_NUMERIC_VERSION)), 3U);
  EXPECT_THAT(info.text(CL_DEVICE_OPENCL_C_VERSION), StartsWith("OpenCL C "));
  EXPECT_THAT(info.text(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED), StartsWith("v"));
  info.expect_bad_queries_rejected(CL_DEVICE_NAME);
}

TEST_F(ClDevice, MeetsTheFullProfile) {
  expect_limits(device,
                {
                    {CL_DEVICE_VENDOR_ID, sizeof(cl_uint), 0},
                    {CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), 1},
                    {CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof(cl_uint), 0},
                    {CL_DEVICE_ADDRESS_BITS, sizeof(cl_uint), 32},
                    {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, sizeof(cl_uint), 3},
                    {CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(std::size_t), 1},
                    {CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof(std::size_t), 1},
                    {CL_DEVICE_MAX_PARAMETER_SIZE, sizeof(std::size_t), 1024},
                    {CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), 32 << 20},
                    {CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong),
                     device_value<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE)},
                    {CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof(cl_uint), 8 * sizeof(cl_long16)},
                    {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, sizeof(cl_uint), sizeof(cl_long16)},
                    {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, sizeof(cl_device_mem_cache_type), CL_NONE},
                    {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, sizeof(cl_uint), 0},
                    {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof(cl_ulong), 0},
                    {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, sizeof(cl_ulong), 64 << 10},
                    {CL_DEVICE_MAX_CONSTANT_ARGS, sizeof(cl_uint), 8},
                    {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, sizeof(std::size_t), 0},
                    {CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, sizeof(std::size_t), 0},
                    {CL_DEVICE_LOCAL_MEM_TYPE, sizeof(cl_device_local_mem_type), CL_LOCAL},
                    {CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong), 32 << 10},
                    {CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof(std::size_t), 1},
                    {CL_DEVICE_PRINTF_BUFFER_SIZE, sizeof(std::size_t), 1 << 20},
                    {CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, sizeof(cl_uint), 0},
                    {CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, sizeof(cl_uint), 0},
                    {CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, sizeof(cl_uint), 0},
                    {CL_DEVICE_PARTITION_MAX_SUB_DEVICES, sizeof(cl_uint), 0},
                    {CL_DEVICE_PARTITION_AFFINITY_DOMAIN, sizeof(cl_device_affinity_domain), 0},
                    {CL_DEVICE_AVAILABLE, sizeof(cl_bool), CL_TRUE},
                    {CL_DEVICE_COMPILER_AVAILABLE, sizeof(cl_bool), CL_TRUE},
                    {CL_DEVICE_LINKER_AVAILABLE, sizeof(cl_bool), CL_TRUE},
                });
  const auto sizes = Info{clGetDeviceInfo, device}.list<std::size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
  EXPECT_EQ(sizes.size(), device_value<cl_uint>(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
  EXPECT_EQ(std::count(sizes.begin(), sizes.end(), 0), 0);
}

TEST_F(ClDevice, MeetsTheImageMinimums) {
  NEEDS_FEATURE(device_value<cl_bool>(CL_DEVICE_IMAGE_SUPPORT), "images");
  expect_limits(device, {
                            {CL_DEVICE_MAX_READ_IMAGE_ARGS, sizeof(cl_uint), 128},
                            {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, sizeof(cl_uint), 8},
                            {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, sizeof(cl_uint), 0},
                            {CL_DEVICE_MAX_SAMPLERS, sizeof(cl_uint), 16},
                            {CL_DEVICE_IMAGE2D_MAX_WIDTH, sizeof(std::size_t), 8192},
                            {CL_DEVICE_IMAGE2D_MAX_HEIGHT, sizeof(std::size_t), 8192},
                            {CL_DEVICE_IMAGE3D_MAX_WIDTH, sizeof(std::size_t), 2048},
                            {CL_DEVICE_IMAGE3D_MAX_HEIGHT, sizeof(std::size_t), 2048},
                            {CL_DEVICE_IMAGE3D_MAX_DEPTH, sizeof(std::size_t), 2048},
                            {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, sizeof(std::size_t), 65536},
                            {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, sizeof(std::size_t), 2048},
                            {CL_DEVICE_IMAGE_PITCH_ALIGNMENT, sizeof(cl_uint), 0},
                            {CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, sizeof(cl_uint), 0},
                        });
}

TEST_F(ClDevice, AnswersEveryYesOrNoQuestion) {
  for (const cl_device_info name :
       {CL_DEVICE_IMAGE_SUPPORT, CL_DEVICE_ERROR_CORRECTION_SUPPORT, CL_DEVICE_HOST_UNIFIED_MEMORY,
        CL_DEVICE_ENDIAN_LITTLE, CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, CL_DEVICE_PIPE_SUPPORT,
        CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT,
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT}) {
    EXPECT_LE(device_value<cl_bool>(name), cl_bool{CL_TRUE}) << "query 0x" << std::hex << name;
  }
}

TEST_F(ClDevice, HasTheMandatoryCapabilities) {
  const std::pair<cl_device_info, cl_bitfield> mandatory[] = {
      {CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN},
      {CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL},
      {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, CL_QUEUE_PROFILING_ENABLE},
      {CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES,
       CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP},
      {CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, CL_DEVICE_ATOMIC_ORDER_RELAXED |
                                                CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP},
  };
  for (const auto& [name, bits] : mandatory) {
    EXPECT_EQ(device_value<cl_bitfield>(name) & bits, bits) << "query 0x" << std::hex << name;
  }
}

TEST_F(ClDevice, HasVectorWidthsForExactlyTheTypesItSupports) {
  const bool fp64 = has_extension("cl_khr_fp64");
  const bool fp16 = has_extension("cl_khr_fp16");
  const struct {
    cl_device_info preferred, native;
    bool supported;
  } types[] = {
      {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, true},
      {CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, true},
      {CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, true},
      {CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, true},
      {CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, true},
      {CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, fp64},
      {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, fp16},
  };
  for (const auto& type : types) {
    EXPECT_EQ(std::has_single_bit(device_value<cl_uint>(type.preferred)), type.supported);
    EXPECT_EQ(std::has_single_bit(device_value<cl_uint>(type.native)), type.supported);
  }
  EXPECT_EQ(device_value<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG) != 0, fp64);
}

TEST_F(ClDevice, ListsTheSameNamesWithAndWithoutVersions) {
  const Info info{clGetDeviceInfo, device};
  EXPECT_THAT(names_in(info, CL_DEVICE_EXTENSIONS_WITH_VERSION),
              UnorderedElementsAreArray(split(info.text(CL_DEVICE_EXTENSIONS), ' ')));
  EXPECT_THAT(names_in(info, CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION),
              UnorderedElementsAreArray(split(info.text(CL_DEVICE_BUILT_IN_KERNELS), ';')));
  EXPECT_EQ(names_in(info, CL_DEVICE_ILS_WITH_VERSION).size(),
            split(info.text(CL_DEVICE_IL_VERSION), ' ').size());
}

TEST_F(ClDevice, HasTheExtensionsThatBecameCore) {
  for (const char* name :
       {"cl_khr_byte_addressable_store", "cl_khr_global_int32_base_atomics",
        "cl_khr_global_int32_extended_atomics", "cl_khr_local_int32_base_atomics",
        "cl_khr_local_int32_extended_atomics"}) {
    EXPECT_TRUE(has_extension(name)) << name;
  }
}

TEST_F(ClDevice, NamesTheLanguageVersionsAndFeaturesItSupports) {
  const Info info{clGetDeviceInfo, device};
  std::vector<cl_version> versions;
  for (const auto& entry : info.list<cl_name_version>(CL_DEVICE_OPENCL_C_ALL_VERSIONS)) {
    EXPECT_STREQ(entry.name, "OpenCL C");
    versions.push_back(entry.version);
  }
  EXPECT_THAT(versions, IsSupersetOf({CL_MAKE_VERSION(1U, 0, 0), CL_MAKE_VERSION(1U, 1, 0),
                                      CL_MAKE_VERSION(1U, 2, 0), CL_MAKE_VERSION(3U, 0, 0)}));

  const auto features = names_in(info, CL_DEVICE_OPENCL_C_FEATURES);
  const std::pair<const char*, bool> expected[] = {
      {"__opencl_c_int64", true},
      {"__opencl_c_fp64", has_extension("cl_khr_fp64")},
      {"__opencl_c_3d_image_writes", has_extension("cl_khr_3d_image_writes")},
      {"__opencl_c_images", info.get<cl_bool>(CL_DEVICE_IMAGE_SUPPORT)},
      {"__opencl_c_read_write_images", info.get<cl_uint>(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS)},
      {"__opencl_c_pipes", info.get<cl_bool>(CL_DEVICE_PIPE_SUPPORT)},
      {"__opencl_c_subgroups", info.get<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS)},
      {"__opencl_c_generic_address_space",
       info.get<cl_bool>(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)},
      {"__opencl_c_program_scope_global_variables",
       info.get<std::size_t>(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE)},
  };
  for (const auto& [name, supported] : expected) {
    EXPECT_EQ(std::count(features.begin(), features.end(), name), supported ? 1 : 0) << name;
  }
}

TEST_F(ClDevice, AtTheRootIsNotCounted) {
  const Info info{clGetDeviceInfo, device};
  EXPECT_EQ(info.get<cl_device_id>(CL_DEVICE_PARENT_DEVICE), nullptr);
  EXPECT_THAT(info.list<cl_device_partition_property>(CL_DEVICE_PARTITION_TYPE),
              AnyOf(IsEmpty(), ElementsAre(0)));
  EXPECT_OK(clRetainDevice(device));
  EXPECT_EQ(info.get<cl_uint>(CL_DEVICE_REFERENCE_COUNT), 1U);
  EXPECT_OK(clReleaseDevice(device));
  EXPECT_OK(clReleaseDevice(device));
  EXPECT_EQ(info.get<cl_uint>(CL_DEVICE_REFERENCE_COUNT), 1U);
}

TEST_F(ClDevice, TimersNeverRunBackwards) {
  const Info info{clGetPlatformInfo, platform};
  NEEDS_FEATURE(info.get<cl_ulong>(CL_PLATFORM_HOST_TIMER_RESOLUTION), "host timers");
  cl_ulong device_times[2] = {CL_ULONG_MAX, 0};
  cl_ulong host_times[3] = {CL_ULONG_MAX, 0, 0};
  EXPECT_OK(clGetDeviceAndHostTimer(device, &device_times[0], &host_times[0]));
  EXPECT_OK(clGetHostTimer(device, &host_times[1]));
  EXPECT_OK(clGetDeviceAndHostTimer(device, &device_times[1], &host_times[2]));
  // Boost.Compute takes a time that rounds to 0 ms for a missing one.
  EXPECT_GE(std::min(device_times[0], host_times[0]), 1'000'000U);
  EXPECT_LE(device_times[0], device_times[1]);
  EXPECT_LE(host_times[0], host_times[1]);
  EXPECT_LE(host_times[1], host_times[2]);

  EXPECT_BAD_VALUE(clGetHostTimer(device, nullptr));
  EXPECT_BAD_VALUE(clGetDeviceAndHostTimer(device, nullptr, host_times));
  EXPECT_BAD_VALUE(clGetDeviceAndHostTimer(device, device_times, nullptr));
}

}  // namespace
}  // namespace gpumock::conformance::device
