#include "mock_cuda/driver/objects/launch_attributes.hpp"

#include <algorithm>

#include "mock_cuda/driver/profile.hpp"

namespace gpumock::cuda {
namespace {

constexpr int unset_synchronization_policy = -1;

Result<> check_attribute(int id, const CUlaunchAttributeValue& value) {
  const int domains = limit(CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT);
  switch (id) {
    case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW: {
      const CUaccessPolicyWindow& window = value.accessPolicyWindow;
      const size_t most = limit(CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE);
      REQUIRE_VALID(window.num_bytes <= most && window.hitRatio >= 0 && window.hitRatio <= 1,
                    "the window has {} bytes and a hit ratio of {}", window.num_bytes,
                    window.hitRatio);
      return {};
    }
    case CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY:
      return require_between("syncPolicy", number(value.syncPolicy), CU_SYNC_POLICY_AUTO,
                             CU_SYNC_POLICY_BLOCKING_SYNC);
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
      TRY(require_between("memSyncDomainMap.default_", value.memSyncDomainMap.default_, 0,
                          domains - 1));
      return require_between("memSyncDomainMap.remote", value.memSyncDomainMap.remote, 0,
                             domains - 1);
    case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN:
      return require_between("memSyncDomain", number(value.memSyncDomain), 0,
                             CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE);
    case CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      return require_between("sharedMemCarveout", number(value.sharedMemCarveout), 0, 100);
    case CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING:
      return require_between("nvlinkUtilCentricScheduling",
                             number(value.nvlinkUtilCentricScheduling), 0, 1);
    default:
      return {};
  }
}

}  // namespace

CUlaunchAttributeValue LaunchAttributes::get(int id) const {
  if (const auto found = values_.find(id); found != values_.end()) return found->second;
  CUlaunchAttributeValue value{};
  if (id == CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP) value.memSyncDomainMap = {0, 1};
  if (id == CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY) {
    std::memcpy(&value, &unset_synchronization_policy, sizeof unset_synchronization_policy);
  }
  return value;
}

Result<> LaunchAttributes::set(int id, CUlaunchAttributeValue value) {
  TRY(check_attribute(id, value));
  values_[id] = value;
  if (id == CU_LAUNCH_ATTRIBUTE_PRIORITY) set_priority(value.priority);
  return {};
}

void LaunchAttributes::set_priority(int priority) {
  values_[CU_LAUNCH_ATTRIBUTE_PRIORITY].priority =
      std::clamp(priority, profile().greatest_stream_priority, 0);
}

Result<> require_one_of(int id, std::initializer_list<int> ids) {
  return std::ranges::count(ids, id) != 0 ? Result<>{} : reject_value("the attribute", id);
}

}  // namespace gpumock::cuda
