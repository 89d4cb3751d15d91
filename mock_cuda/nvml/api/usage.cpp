// What is in use on a device. Each process has a simulated machine of its own, and sees only
// itself.
#include <unistd.h>

#include "mock_cuda/nvml/abi/entry_points.hpp"

namespace gpumock::nvml {
namespace {

std::size_t used_memory(const Device& device) {
  return profile().total_memory - device.state().free_memory;
}

template <typename Info>
Result<> list_processes(const Device& device, unsigned* count, Info* infos) {
  const unsigned room = TRY(given(count, "infoCount"));
  REQUIRE(infos || room == 0, NVML_ERROR_INVALID_ARGUMENT, "infos is null, but infoCount is {}",
          room);
  *count = device.state().has_context ? 1 : 0;
  if (*count == 0) return {};
  if (room == 0) return Failure{NVML_ERROR_INSUFFICIENT_SIZE};
  Info own{.pid = static_cast<unsigned>(getpid()), .usedGpuMemory = used_memory(device)};
  if constexpr (requires { own.gpuInstanceId; })
    own.gpuInstanceId = own.computeInstanceId = UINT32_MAX;
  return give(infos, own);
}

}  // namespace

// The first version counts what the driver reserves as used.
Result<> get_memory(Device& device, nvmlMemory_t* memory) {
  const std::size_t reserved = profile().reserved_memory;
  return give(memory, {.total = profile().total_memory + reserved,
                       .free = device.state().free_memory,
                       .used = used_memory(device) + reserved});
}

Result<> get_detailed_memory(Device& device, nvmlMemory_v2_t* memory) {
  const unsigned version = TRY(given(memory)).version;
  REQUIRE(version == nvmlMemory_v2, NVML_ERROR_FUNCTION_NOT_FOUND,
          "version is {:#x}, but must be nvmlMemory_v2", version);
  const std::size_t reserved = profile().reserved_memory;
  return give(memory, {.version = version,
                       .total = profile().total_memory + reserved,
                       .reserved = reserved,
                       .free = device.state().free_memory,
                       .used = used_memory(device)});
}

Result<> get_compute_processes(Device& device, unsigned* count, nvmlProcessInfo_t* infos) {
  return list_processes(device, count, infos);
}

Result<> get_old_compute_processes(Device& device, unsigned* count, nvmlProcessInfo_v1_t* infos) {
  return list_processes(device, count, infos);
}

// Nothing draws on these devices, and they have no multi-process service.
Result<> get_other_processes(Device& /*device*/, unsigned* count, nvmlProcessInfo_t* /*infos*/) {
  return give(count, 0);
}

// Many real devices lack these too, so it is an answer and no finding.
Result<> get_missing_feature(Device& /*device*/) { return Failure{NVML_ERROR_NOT_SUPPORTED}; }

// A fake's commands take next to no device time.
Result<> get_utilization(Device& /*device*/, nvmlUtilization_t* utilization) {
  return give(utilization, {});
}

}  // namespace gpumock::nvml
