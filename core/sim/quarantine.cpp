#include "core/sim/quarantine.hpp"

#include <algorithm>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "core/config/options.hpp"
#include "core/os/lock.hpp"
#include "core/os/memory_limits.hpp"
#include "core/sim/allocation.hpp"
#include "core/sim/driver_threads.hpp"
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

void let_go(const AddressRange& range) {
  if (range.size < slab_bytes || least_memory_limit() == UINT64_MAX) return return_addresses(range);
  // Under a memory limit, a range that is kept for reuse would take room from allocations of other
  // sizes.
  forget_allocation_in(range);
  unmap_addresses(range);
}

void hold_back(const AddressRange& range) {
  if (options().reuse_handles) return let_go(range);
  auto& held = immortal<Quarantine>();
  held.ranges.push_back(range);
  held.bytes += range.size;
  while (held.ranges.size() > max_quarantined_ranges || held.bytes > held.max_bytes) {
    held.bytes -= held.ranges.front().size;
    let_go(held.ranges.front());
    held.ranges.pop_front();
  }
}

void zero_and_hold_back(std::vector<AddressRange> ranges) {
  std::ranges::sort(ranges, {}, &AddressRange::start);
  std::span<std::byte> run{ranges.front().bytes(), 0};
  for (const AddressRange& range : ranges) {
    if (range.bytes() != run.data() + run.size()) {
      discard_bytes(run.data(), run.size());
      run = {range.bytes(), 0};
    }
    run = {run.data(), run.size() + range.size};
  }
  discard_bytes(run.data(), run.size());
  for (const AddressRange& range : ranges) hold_back(range);
}

}  // namespace

void quarantine_addresses(const AddressRange& range, std::size_t touched_bytes) {
  if (touched_bytes == 0) return hold_back(range);
  const bool is_fenced = range.visibility == Visibility::fenced;
  if (touched_bytes >= slow_to_give_back) {
    return run_soon_without_lock([=] {
      if (is_fenced) {
        close_for_good(range.start, touched_bytes);
      } else {
        discard_bytes(range.bytes(), touched_bytes + gap_bytes);
      }
      with_lock([&] { hold_back(range); });
    });
  }
  if (is_fenced) {
    close_for_good(range.start, touched_bytes);
    return hold_back(range);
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
