// Keeps a list of stamped items small, at a constant cost for each that is added.
#pragma once

#include <algorithm>

#include "core/order/lane.hpp"

namespace gpumock::core {

// Drops settled items, and all but the latest item on each lane.
template <typename Item, typename StampOf>
[[gnu::noinline]] void prune(BlockVector<Item>& items, StampOf stamp_of) {
  const auto same_lane = [&](const Item& a, const Item& b) {
    return stamp_of(a).lane.get() == stamp_of(b).lane.get();
  };
  std::erase_if(items, [&](const Item& other) { return stamp_of(other).is_settled(); });
  std::sort(items.begin(), items.end(), [&](const Item& a, const Item& b) {
    return same_lane(a, b) ? stamp_of(a).position > stamp_of(b).position
                           : stamp_of(a).lane->id < stamp_of(b).lane->id;
  });
  items.erase(std::unique(items.begin(), items.end(), same_lane), items.end());
}

template <typename Item, typename StampOf>
void add_and_prune(BlockVector<Item>& items, const Item& item, std::size_t& size_after_pruning,
                   StampOf stamp_of) {
  const Stamp* last = items.empty() ? nullptr : &stamp_of(items.back());
  if (last && (last->lane.get() == stamp_of(item).lane.get() || last->is_settled())) {
    items.back() = item;
    return;
  }
  items.push_back(item);
  if (items.size() < 2 * size_after_pruning + 8) return;
  prune(items, stamp_of);
  size_after_pruning = items.size();
}

}  // namespace gpumock::core
