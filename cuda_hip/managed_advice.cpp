#include "cuda_hip/managed_advice.hpp"

#include "core/os/guarded_access.hpp"
#include "core/support/checked_math.hpp"

namespace gpumock::cuda_hip {

std::pair<ManagedAdvice::Runs::iterator, ManagedAdvice::Runs::iterator> ManagedAdvice::split_around(
    size_t offset, size_t size) {
  const auto split_at = [&](size_t byte) {
    return runs_.try_emplace(byte, std::prev(runs_.upper_bound(byte))->second).first;
  };
  const size_t page = core::page_size();
  return {split_at(offset / page * page), split_at(core::round_up(offset + size, page))};
}

ManagedAdvice::Pages ManagedAdvice::common_to(size_t offset, size_t size) {
  auto [at, end] = split_around(offset, size);
  Pages common = at->second;
  for (; at != end; ++at) {
    const Pages& pages = at->second;
    common.read_mostly = common.read_mostly && pages.read_mostly;
    common.is_coarse_grained = common.is_coarse_grained && pages.is_coarse_grained;
    if (common.preferred != pages.preferred) common.preferred = nowhere;
    if (common.last_prefetch != pages.last_prefetch) common.last_prefetch = nowhere;
    std::erase_if(common.accessed_by,
                  [&](int place) { return !pages.accessed_by.contains(place); });
  }
  return common;
}

Result<> ManagedAdvice::Pages::give_accessors(void* data, size_t size) const {
  REQUIRE_VALID(size > 0 && size % sizeof(int) == 0, "dataSize is {}", size);
  const auto slots = TRY(given_array(static_cast<int*>(data), size / sizeof(int), "data"));
  std::vector<int> accessors(accessed_by.upper_bound(on_host), accessed_by.end());
  if (accessed_by.contains(on_host)) accessors.push_back(on_host);
  accessors.resize(slots.size(), nowhere);
  std::ranges::copy(accessors, slots.begin());
  return {};
}

}  // namespace gpumock::cuda_hip
