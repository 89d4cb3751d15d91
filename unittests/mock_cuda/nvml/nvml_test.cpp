// What one real GPU cannot show. cuda_conformance has the rest.
#include <cuda.h>
#include <nvml.h>
#include <unistd.h>

#include <gpumock/gtest.hpp>

namespace gpumock::nvml_tests {

class Nvml : public FakeTest {
 protected:
  Nvml() { EXPECT_EQ(nvmlInit(), NVML_SUCCESS); }
  ~Nvml() override { EXPECT_EQ(nvmlShutdown(), NVML_SUCCESS); }

  static nvmlDevice_t device(unsigned index) {
    nvmlDevice_t handle = nullptr;
    EXPECT_EQ(nvmlDeviceGetHandleByIndex(index, &handle), NVML_SUCCESS);
    return handle;
  }

  static nvmlMemory_v2_t memory_of(unsigned index) {
    nvmlMemory_v2_t memory{.version = nvmlMemory_v2};
    EXPECT_EQ(nvmlDeviceGetMemoryInfo_v2(device(index), &memory), NVML_SUCCESS);
    return memory;
  }

  static std::vector<nvmlProcessInfo_t> processes_on(unsigned index) {
    std::vector<nvmlProcessInfo_t> processes(2);
    unsigned count = 2;
    EXPECT_EQ(nvmlDeviceGetComputeRunningProcesses(device(index), &count, processes.data()),
              NVML_SUCCESS);
    processes.resize(count);
    return processes;
  }

  static nvmlDevice_t device_with_address_of(CUdevice ordinal) {
    char id[32];
    nvmlDevice_t found = nullptr;
    EXPECT_EQ(cuDeviceGetPCIBusId(id, sizeof id, ordinal), CUDA_SUCCESS);
    EXPECT_EQ(nvmlDeviceGetHandleByPciBusId(id, &found), NVML_SUCCESS);
    return found;
  }
};

TEST_F(Nvml, EachDeviceIsCudasOfTheSameIndex) {
  GPUMOCK_NEEDS_OPTIONS("devices=3", "profile=h100-cuda12.8");
  unsigned count = 0;
  int version = 0;
  EXPECT_EQ(nvmlDeviceGetCount(&count), NVML_SUCCESS);
  EXPECT_EQ(count, 3U);
  EXPECT_EQ(nvmlSystemGetCudaDriverVersion(&version), NVML_SUCCESS);
  EXPECT_EQ(version, 12080);
  ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
  for (int i = 0; i < 3; ++i) {
    char uuid[NVML_DEVICE_UUID_V2_BUFFER_SIZE];
    nvmlDevice_t found = nullptr;
    EXPECT_EQ(device_with_address_of(i), device(i));
    EXPECT_EQ(nvmlDeviceGetUUID(device(i), uuid, sizeof uuid), NVML_SUCCESS);
    EXPECT_EQ(nvmlDeviceGetHandleByUUID(uuid, &found), NVML_SUCCESS);
    EXPECT_EQ(found, device(i));
  }
}

// Frameworks count the devices, and then choose among them for CUDA.
TEST_F(Nvml, IgnoresVisibleDevicesAndDoesNotFixThem) {
  GPUMOCK_NEEDS_OPTIONS("devices=3");
  char uuid[NVML_DEVICE_UUID_V2_BUFFER_SIZE];
  ASSERT_EQ(nvmlDeviceGetUUID(device(2), uuid, sizeof uuid), NVML_SUCCESS);
  setenv("CUDA_VISIBLE_DEVICES", uuid, 1);
  ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
  unsigned count = 0;
  EXPECT_EQ(nvmlDeviceGetCount(&count), NVML_SUCCESS);
  EXPECT_EQ(count, 3U);
  EXPECT_EQ(device_with_address_of(0), device(2));
  CUcontext context = nullptr;
  ASSERT_EQ(cuCtxCreate(&context, nullptr, 0, 0), CUDA_SUCCESS);
  EXPECT_THAT(processes_on(2), testing::SizeIs(1));
  EXPECT_THAT(processes_on(0), testing::IsEmpty());
  EXPECT_EQ(cuCtxDestroy(context), CUDA_SUCCESS);
}

TEST_F(Nvml, MemoryAndProcessesFollowCuda) {
  GPUMOCK_NEEDS_OPTIONS("devices=2");
  CUcontext context = nullptr;
  CUdeviceptr memory = 0;
  size_t free = 0, total = 0;
  ASSERT_EQ(cuInit(0), CUDA_SUCCESS);
  ASSERT_EQ(cuCtxCreate(&context, nullptr, 0, 1), CUDA_SUCCESS);
  ASSERT_EQ(cuMemAlloc(&memory, 5 << 20), CUDA_SUCCESS);
  ASSERT_EQ(cuMemGetInfo(&free, &total), CUDA_SUCCESS);
  EXPECT_EQ(memory_of(1).free, free);
  EXPECT_EQ(memory_of(1).used, total - free);
  EXPECT_THAT(processes_on(1), testing::ElementsAre(testing::FieldsAre(getpid(), total - free,
                                                                       UINT32_MAX, UINT32_MAX)));
  EXPECT_EQ(memory_of(0).used, 0U);
  EXPECT_THAT(processes_on(0), testing::IsEmpty());
  EXPECT_EQ(cuMemFree(memory), CUDA_SUCCESS);
  EXPECT_EQ(cuCtxDestroy(context), CUDA_SUCCESS);
  EXPECT_EQ(memory_of(1).used, 0U);
}

TEST_F(Nvml, AMissingSensorIsAnAnswerButAMistakeIsAFinding) {
  unsigned value = 0;
  EXPECT_EQ(nvmlDeviceGetPowerUsage(device(0), &value), NVML_ERROR_NOT_SUPPORTED);
  EXPECT_THAT(findings(), testing::IsEmpty());
  EXPECT_FINDING("unsupported-call", nvmlDeviceSetPowerManagementLimit(device(0), 1));
  EXPECT_FINDING("invalid-handle",
                 nvmlDeviceGetIndex(reinterpret_cast<nvmlDevice_t>(&value), &value));
  nvmlMemory_v2_t memory{};
  EXPECT_FINDING(IsFinding("invalid-call", testing::HasSubstr("nvmlMemory_v2")),
                 nvmlDeviceGetMemoryInfo_v2(device(0), &memory));
}

TEST_F(Nvml, StartingCanBeMadeToFail) {
  fail("nvmlInit");
  EXPECT_EQ(nvmlInit(), NVML_ERROR_DRIVER_NOT_LOADED);
}

}  // namespace gpumock::nvml_tests
