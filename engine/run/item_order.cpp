#include "engine/run/item_order.hpp"

#include <algorithm>
#include <bit>

namespace gpumock::engine {
namespace {

constexpr std::size_t told_flags = 4096;

}  // namespace

void ItemOrder::begin(const Plan& plan, std::size_t group_size, std::size_t warp_size) {
  is_fine_ = plan.has_fine_order;
  barriers_publish_ = plan.barriers_publish;
  group_size_ = group_size;
  warp_bits_ = std::bit_width(std::max<std::size_t>(warp_size, 1) - 1);
  group_ = nullptr;
  if (!published_.empty()) published_ = {};
  if (is_fine_) signals_.resize(told_flags);
}

void ItemOrder::start_group(GroupOrder& group, std::uint64_t unit) const {
  group.unit = unit;
  group.last_barrier = 0;
  group.has_published = false;
  if (!is_fine_) return;
  group.last_meetings.resize(group_size_);
  group.warps.assign(warp_of(group_size_ - 1) + 1, {});
}

bool ItemOrder::enter(GroupOrder& group) {
  if (group_ == &group && unit_ == group.unit) return false;
  group_ = &group;
  unit_ = group.unit;
  ++now_;
  return true;
}

bool ItemOrder::is_before(const Occasion& occasion, std::size_t other, std::size_t item) const {
  const bool is_own_group = occasion.unit == unit_;
  if (is_own_group && (other == item || occasion.time < group_->last_barrier)) return true;
  if (!is_fine_) return false;
  if (is_own_group && are_in_one_warp(item, other) &&
      occasion.time < std::min(group_->last_meetings[item], group_->last_meetings[other]))
    return true;
  if (occasion.time >= group_->warps[warp_of(item)].acquired) return false;
  if (is_own_group) return occasion.time < group_->warps[warp_of(other)].published;
  // It takes a fence to make a write visible, but a read is over by the next barrier. Scans that
  // compact in place rely on that.
  if (!is_change(occasion.sharing)) return true;
  const auto found = published_.find(occasion.unit);
  return found != published_.end() && occasion.time < found->second[warp_of(other)];
}

void ItemOrder::pass_barrier() {
  group_->last_barrier = ++now_;
  if (!is_fine_) return;
  const std::uint64_t acquired =
      std::ranges::max(group_->warps, {}, &GroupOrder::Warp::acquired).acquired;
  for (GroupOrder::Warp& warp : group_->warps) warp.acquired = acquired;
  if (barriers_publish_) publish(0, true);
}

void ItemOrder::meet(std::size_t first, std::size_t end) {
  ++now_;
  std::fill_n(&group_->last_meetings[first], end - first, now_);
}

void ItemOrder::publish(std::size_t item, bool is_for_all_groups) {
  group_->warps[warp_of(item)].published = ++now_;
  group_->has_published = true;
  if (!is_for_all_groups) return;
  std::vector<std::uint64_t>& times = published_[unit_];
  times.resize(group_->warps.size());
  const std::uint64_t acquired = group_->warps[warp_of(item)].acquired;
  for (std::size_t warp = 0; warp < times.size(); ++warp) {
    const std::uint64_t known =
        warp == warp_of(item) ? now_ : std::min(group_->warps[warp].published, acquired);
    times[warp] = std::max({times[warp], group_->last_barrier, known});
  }
}

void ItemOrder::acquire(std::size_t item, std::size_t flag) {
  std::uint64_t& acquired = group_->warps[warp_of(item)].acquired;
  acquired = std::max(acquired, signals_[flag % told_flags]);
}

void ItemOrder::signal(std::size_t item, std::size_t flag) {
  std::uint64_t& signalled = signals_[flag % told_flags];
  signalled =
      group_->has_published
          ? now_
          : std::max({signalled, group_->last_barrier, group_->warps[warp_of(item)].acquired});
}

}  // namespace gpumock::engine
