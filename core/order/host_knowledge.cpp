#include "core/order/host_knowledge.hpp"

#include <algorithm>

#include "core/order/host_buffers.hpp"

namespace gpumock::core {

void HostKnowledge::learn(const Stamp& stamp) {
  if (stamp.is_known()) return;
  Lane& lane = *stamp.lane;
  if (lane.known == lane.settled) unsettled_lanes_.push_back(stamp.lane);
  lane.known = stamp.position;
  view_is_stale_ = true;
  host_buffers().on_known(lane);
}

void HostKnowledge::learn(const Stamp& own, Frontier* others) {
  learn(own);
  if (!others || std::exchange(others->is_known, true)) return;
  for (const Stamp& stamp : others->stamps()) learn(stamp);
}

const HostView& HostKnowledge::view() {
  if (!std::exchange(view_is_stale_, false)) return view_;
  ++view_.version;
  view_.frontier = nullptr;
  if (unsettled_lanes_.empty()) return view_;
  Stamps stamps;
  stamps.reserve(unsettled_lanes_.size());
  for (const Ref<Lane>& lane : unsettled_lanes_) stamps.push_back({lane, lane->known});
  view_.frontier = Frontier::of(std::move(stamps));
  return view_;
}

void HostKnowledge::settle_all() {
  for (const Ref<Lane>& lane : unsettled_lanes_) lane->settled = lane->known;
  unsettled_lanes_.clear();
  candidate_ = nullptr;
  view_is_stale_ = true;
}

void HostKnowledge::settle_before(std::uint64_t oldest_unfinished_task, std::uint64_t last_task) {
  if (candidate_ && oldest_unfinished_task > last_task_without_candidate_) {
    for (const Stamp& stamp : candidate_->stamps()) {
      stamp.lane->settled = std::max(stamp.lane->settled, stamp.position);
    }
    std::erase_if(unsettled_lanes_,
                  [](const Ref<Lane>& lane) { return lane->known == lane->settled; });
    candidate_ = nullptr;
    view_is_stale_ = true;
  }
  if (candidate_) return;
  candidate_ = view().frontier;
  last_task_without_candidate_ = last_task;
}

}  // namespace gpumock::core
