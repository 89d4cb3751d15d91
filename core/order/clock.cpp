#include "core/order/clock.hpp"

#include <algorithm>
#include <deque>

#include "core/order/host_buffers.hpp"
#include "core/support/immortal.hpp"

namespace gpumock::core {
namespace {

std::uint64_t last_position = 0;
HostTime host_now = 0;

// Lanes whose last task the host knows to have finished. They are reused because one old unfinished
// task keeps stamps from being settled, and each new lane would then lengthen every history.
struct SpareLanes : std::deque<Ref<Lane>> {};

Ref<Lane> take_spare_lane(HostTime time) {
  for (auto& spares = immortal<SpareLanes>(); !spares.empty();) {
    Ref<Lane> lane = spares.front();
    const bool is_idle = lane->known() == lane->end;
    if (is_idle && !lane->was_known(lane->end, time)) break;
    lane->is_spare = false;
    spares.pop_front();
    if (is_idle) return lane;
  }
  return nullptr;
}

void learn_stamp(const Stamp& stamp) {
  if (stamp.is_known()) return;
  Lane& lane = *stamp.lane;
  lane.learn(stamp.position, host_now);
  if (stamp.ends_its_lane() && !stamp.is_settled() && !std::exchange(lane.is_spare, true)) {
    immortal<SpareLanes>().push_back(stamp.lane);
  }
  host_buffers().on_known(lane);
}

}  // namespace

void (*after_host_learns)() = nullptr;

void learn_clock(const Stamp& own, Frontier* others) {
  if (own.is_known()) return;
  ++host_now;
  learn_stamp(own);
  if (others) others->become_known(host_now, learn_stamp);
  if (after_host_learns) after_host_learns();
}

void forget_clocks() {
  horizon.forgotten = last_position;
  if (after_host_learns) after_host_learns();
}

void Clock::follow_host() { host_time_ = host_now; }

bool Clock::includes(const Stamp& stamp) const {
  if (stamp.lane.get() == own_.lane.get()) return stamp.position <= own_.position;
  return stamp.was_known(host_time_) || (others_ && others_->includes(stamp));
}

// Joins by halves, since adding the clocks of a wide join one by one would copy a trie path for
// each.
Ref<Frontier> Clock::join_all(std::span<const Clock* const> clocks, const Clock* except) const {
  if (const std::size_t half = clocks.size() / 2; half > 0) {
    return Frontier::join(join_all(clocks.first(half), except).get(),
                          join_all(clocks.subspan(half), except).get(), {host_time_});
  }
  if (clocks.empty() || clocks[0] == except || clocks[0]->own_.was_known(host_time_))
    return nullptr;
  const Ref<Frontier> own = new Frontier(clocks[0]->own_);
  return Frontier::join(clocks[0]->others(), own.get(), {host_time_});
}

Lane* Clock::find_lane(Lane* preferred) const {
  if (preferred && includes({preferred, preferred->end})) return preferred;
  return others_ ? others_->find_open_lane() : nullptr;
}

void Clock::start(std::span<const Clock* const> earlier, Lane* preferred) {
  const Clock* continued = nullptr;
  for (const Clock* clock : earlier) {
    host_time_ = std::max(host_time_, clock->host_time_);
    if (clock->own_.ends_its_lane() && (!continued || clock->own_.lane.get() == preferred))
      continued = clock;
  }
  others_ = join_all(earlier, continued);
  Ref<Lane> lane = continued ? continued->own_.lane.get() : find_lane(preferred);
  if (continued) others_ = Frontier::join(continued->others(), others(), {host_time_, lane->id});
  if (!lane) lane = take_spare_lane(host_time_);
  if (!lane) lane = new Lane(last_position + 1);
  lane->end = ++last_position;
  own_ = {std::move(lane), last_position};
}

}  // namespace gpumock::core
