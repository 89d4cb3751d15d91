// What a device is like. It follows from the CUDA driver's profile.
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "mock_cuda/nvml/abi/entry_points.hpp"

namespace gpumock::nvml {
namespace {

unsigned attribute(CUdevice_attribute which) {
  return static_cast<unsigned>(profile().attributes.at(which));
}

struct Generation {
  unsigned first_capability;  // 90 for 9.0
  nvmlDeviceArchitecture_t architecture;
  unsigned cores_per_multiprocessor;
};

// The latest first.
constexpr Generation generations[] = {
    {100, NVML_DEVICE_ARCH_BLACKWELL, 128}, {90, NVML_DEVICE_ARCH_HOPPER, 128},
    {89, NVML_DEVICE_ARCH_ADA, 128},        {86, NVML_DEVICE_ARCH_AMPERE, 128},
    {80, NVML_DEVICE_ARCH_AMPERE, 64},      {75, NVML_DEVICE_ARCH_TURING, 64},
    {70, NVML_DEVICE_ARCH_VOLTA, 64},       {61, NVML_DEVICE_ARCH_PASCAL, 128},
    {60, NVML_DEVICE_ARCH_PASCAL, 64},      {50, NVML_DEVICE_ARCH_MAXWELL, 128},
    {0, NVML_DEVICE_ARCH_KEPLER, 192}};

const Generation& generation() {
  const unsigned capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                              attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  return *std::ranges::find_if(
      generations, [&](const Generation& each) { return each.first_capability <= capability; });
}

template <typename T>
Result<> give_both(T* first, T* second, std::type_identity_t<T> first_value,
                   std::type_identity_t<T> second_value) {
  TRY(given(second));
  TRY(give(first, first_value));
  return give(second, second_value);
}

}  // namespace

Result<> get_capability(Device& /*device*/, int* major, int* minor) {
  return give_both(major, minor,
                   profile().attributes.at(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                   profile().attributes.at(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

Result<> get_architecture(Device& /*device*/, nvmlDeviceArchitecture_t* architecture) {
  return give(architecture, generation().architecture);
}

Result<> get_core_count(Device& /*device*/, unsigned* count) {
  return give(count, generation().cores_per_multiprocessor *
                         attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
}

Result<> get_brand(Device& /*device*/, nvmlBrandType_t* brand) {
  return give(brand, profile().name.find("GeForce") != std::string::npos ? NVML_BRAND_GEFORCE
                                                                         : NVML_BRAND_NVIDIA);
}

// The two APIs number the modes alike.
Result<> get_compute_mode(Device& /*device*/, nvmlComputeMode_t* mode) {
  return give(mode, static_cast<nvmlComputeMode_t>(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)));
}

Result<> get_ecc_mode(Device& /*device*/, nvmlEnableState_t* current, nvmlEnableState_t* pending) {
  const auto state = attribute(CU_DEVICE_ATTRIBUTE_ECC_ENABLED) != 0 ? NVML_FEATURE_ENABLED
                                                                     : NVML_FEATURE_DISABLED;
  return give_both(current, pending, state, state);
}

Result<> get_memory_bus_width(Device& /*device*/, unsigned* bits) {
  return give(bits, attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH));
}

Result<> get_multi_gpu_board(Device& /*device*/, unsigned* is_one) {
  return give(is_one, attribute(CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD));
}

// In MHz. The device always runs at its greatest rate.
Result<> get_clock(Device& /*device*/, nvmlClockType_t type, unsigned* rate) {
  const core::Code which = type;
  REQUIRE(which < NVML_CLOCK_COUNT, NVML_ERROR_INVALID_ARGUMENT, "type is {}", which);
  if (type == NVML_CLOCK_VIDEO) return Failure{NVML_ERROR_NOT_SUPPORTED};
  return give(rate, attribute(type == NVML_CLOCK_MEM ? CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE
                                                     : CU_DEVICE_ATTRIBUTE_CLOCK_RATE) /
                        1000);
}

// All devices are peers of each other.
Result<> get_peer_status(Device& device, nvmlDevice_t other, nvmlGpuP2PCapsIndex_t capability,
                         nvmlGpuP2PStatus_t* status) {
  const bool is_offered =
      &TRY(lookup_device(other)) != &device && capability != NVML_P2P_CAPS_INDEX_NVLINK;
  return give(status, is_offered ? NVML_P2P_STATUS_OK : NVML_P2P_STATUS_NOT_SUPPORTED);
}

// Every processor is as near as any other.
Result<> get_cpu_affinity(Device& /*device*/, unsigned size, unsigned long* set) {
  REQUIRE(size > 0, NVML_ERROR_INVALID_ARGUMENT, "cpuSetSize is 0");
  const auto words = TRY(core::host_array(set, size, NVML_ERROR_INVALID_ARGUMENT, "cpuSet"));
  constexpr std::size_t bits = sizeof *set * CHAR_BIT;
  std::ranges::fill(words, 0);
  const std::size_t count = std::min<std::size_t>(sysconf(_SC_NPROCESSORS_CONF), size * bits);
  for (std::size_t cpu = 0; cpu < count; ++cpu) words[cpu / bits] |= 1UL << cpu % bits;
  return {};
}

// The devices are neither partitioned nor virtual.

Result<> get_mig_mode(Device& /*device*/, unsigned* current, unsigned* pending) {
  if (generation().architecture < NVML_DEVICE_ARCH_AMPERE) return Failure{NVML_ERROR_NOT_SUPPORTED};
  return give_both(current, pending, NVML_DEVICE_MIG_DISABLE, NVML_DEVICE_MIG_DISABLE);
}

Result<> get_partition_count(Device& /*device*/, unsigned* count) { return give(count, 0); }

Result<> is_partition(Device& /*device*/, unsigned* answer) { return give(answer, 0); }

Result<> get_virtualization_mode(Device& /*device*/, nvmlGpuVirtualizationMode_t* mode) {
  return give(mode, NVML_GPU_VIRTUALIZATION_MODE_NONE);
}

Result<> get_licensable_features(Device& /*device*/, nvmlGridLicensableFeatures_t* features) {
  constexpr std::size_t size = offsetof(nvmlGridLicensableFeatures_t, gridLicensableFeatures);
  TRY(core::require_host_range(features, size, NVML_ERROR_INVALID_ARGUMENT, "the output"));
  features->isGridLicenseSupported = 0;
  features->licensableFeaturesCount = 0;
  return {};
}

}  // namespace gpumock::nvml
