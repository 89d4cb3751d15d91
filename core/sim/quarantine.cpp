#include "core/sim/quarantine.hpp"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "core/config/options.hpp"
#include "core/os/lock.hpp"
#include "core/os/memory_limits.hpp"
#include "core/report/current_call.hpp"
#include "core/sim/storage.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

constexpr std::size_t max_quarantined_ranges = 65'536;
constexpr std::uint64_t max_quarantined_bytes = std::uint64_t{256} << 30;
// Under `ulimit`, held addresses count against what the program may have.
constexpr std::uint64_t share_of_memory_limit = 32;
// Small ranges are zeroed together, so that neighbours make whole pages and one system call.
constexpr std::size_t bytes_zeroed_together = std::size_t{2} << 20;

struct Quarantine {
  const std::uint64_t max_bytes =
      std::min(max_quarantined_bytes, least_memory_limit() / share_of_memory_limit);
  std::deque<AddressRange> ranges;
  std::size_t bytes = 0;
  std::vector<AddressRange> to_zero;
  std::size_t bytes_to_zero = 0;
};

void zero_range(const AddressRange& range) {
  discard_bytes(range.visibility == Visibility::host ? reinterpret_cast<std::byte*>(range.start)
                                                     : bytes_behind_device_address(range.start),
                range.size);
}

void hold_back(const AddressRange& range) {
  if (options().reuse_handles) return return_addresses(range);
  auto& held = immortal<Quarantine>();
  held.ranges.push_back(range);
  held.bytes += range.size;
  while (held.ranges.size() > max_quarantined_ranges || held.bytes > held.max_bytes) {
    held.bytes -= held.ranges.front().size;
    return_addresses(held.ranges.front());
    held.ranges.pop_front();
  }
}

void zero_and_hold_back(std::vector<AddressRange> ranges) {
  std::ranges::sort(ranges, {}, &AddressRange::start);
  AddressRange run = {ranges.front().start, 0, ranges.front().visibility};
  for (const AddressRange& range : ranges) {
    if (range.start != run.start + run.size)
      zero_range(std::exchange(run, {range.start, 0, range.visibility}));
    run.size += range.size;
  }
  zero_range(run);
  for (const AddressRange& range : ranges) hold_back(range);
}

}  // namespace

void quarantine_addresses(const AddressRange& range, bool was_touched) {
  if (!was_touched) return hold_back(range);
  if (range.size >= slow_to_give_back && current_call()) {
    return current_call()->after_unlock([range] {
      zero_range(range);
      with_lock([&] { hold_back(range); });
    });
  }
  if (options().reuse_handles) return zero_and_hold_back({range});
  auto& held = immortal<Quarantine>();
  held.to_zero.push_back(range);
  held.bytes_to_zero += range.size;
  if (held.bytes_to_zero < bytes_zeroed_together) return;
  held.bytes_to_zero = 0;
  zero_and_hold_back(std::exchange(held.to_zero, {}));
}

}  // namespace gpumock::core
