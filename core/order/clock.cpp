#include "core/order/clock.hpp"

#include <algorithm>

namespace gpumock::core {
namespace {

std::uint64_t last_position = 0;
std::uint64_t last_settled_position = 0;

void append_stamps(Stamps& stamps, const Ref<Frontier>& frontier) {
  if (frontier) stamps.insert(stamps.end(), frontier->stamps().begin(), frontier->stamps().end());
}

}  // namespace

void settle_all_stamps() { last_settled_position = last_position; }

bool Stamp::is_settled() const {
  return position <= last_settled_position || position <= lane->settled;
}

Ref<Frontier> Frontier::of(Stamps stamps) {
  std::erase_if(stamps, [](const Stamp& stamp) { return stamp.is_settled(); });
  if (stamps.empty()) return nullptr;
  std::sort(stamps.begin(), stamps.end(), [](const Stamp& a, const Stamp& b) {
    return a.lane->id != b.lane->id ? a.lane->id < b.lane->id : a.position > b.position;
  });
  const auto same_lane = [](const Stamp& a, const Stamp& b) { return a.lane->id == b.lane->id; };
  stamps.erase(std::unique(stamps.begin(), stamps.end(), same_lane), stamps.end());
  Ref<Frontier> frontier = new Frontier;
  frontier->stamps_ = std::move(stamps);
  return frontier;
}

bool Frontier::includes(const Stamp& stamp) const {
  const auto found = std::partition_point(stamps_.begin(), stamps_.end(), [&](const Stamp& other) {
    return other.lane->id < stamp.lane->id;
  });
  return found != stamps_.end() && found->lane->id == stamp.lane->id &&
         found->position >= stamp.position;
}

Lane* Frontier::find_open_lane() {
  for (; closed_lanes_ < stamps_.size(); ++closed_lanes_) {
    const Stamp& stamp = stamps_[closed_lanes_];
    if (stamp.position == stamp.lane->end) return stamp.lane.get();
  }
  return nullptr;
}

bool Clock::includes(const Stamp& stamp) const {
  if (stamp.is_settled()) return true;
  if (stamp.lane.get() == own_.lane.get()) return stamp.position <= own_.position;
  return others_ && others_->includes(stamp);
}

const Ref<Frontier>& Clock::whole() {
  if (!whole_ && !own_.is_settled()) {
    Stamps stamps{own_};
    append_stamps(stamps, others_);
    whole_ = Frontier::of(std::move(stamps));
  }
  return whole_;
}

void Clock::merge(std::span<Clock* const> earlier, const HostView& host) {
  if (earlier.empty()) {
    others_ = host.frontier;
    return;
  }
  Stamps stamps;
  BlockVector<Frontier*> frontiers{host.frontier.get()};
  for (const Clock* clock : earlier) {
    stamps.push_back(clock->own_);
    frontiers.push_back(clock->others());
  }
  // The branches of a wide fork share one frontier, which a join must not copy for each.
  std::sort(frontiers.begin(), frontiers.end());
  frontiers.erase(std::unique(frontiers.begin(), frontiers.end()), frontiers.end());
  for (Frontier* frontier : frontiers) append_stamps(stamps, frontier);
  others_ = Frontier::of(std::move(stamps));
}

void Clock::start(std::span<Clock* const> earlier, const HostView& host, Lane* preferred) {
  host_version_ = host.version;
  for (const Clock* clock : earlier) host_version_ = std::max(host_version_, clock->host_version_);

  Ref<Lane> lane;
  if (earlier.size() == 1 && (!host.frontier || earlier[0]->host_version_ >= host.version)) {
    Clock& only = *earlier[0];
    if (only.own_.position == only.own_.lane->end) lane = only.own_.lane;
    others_ = lane ? only.others_ : only.whole();
  } else {
    merge(earlier, host);
  }
  if (!lane && preferred && includes({preferred, preferred->end})) lane = preferred;
  if (!lane && others_) lane = others_->find_open_lane();
  if (!lane) {
    lane = new Lane;
    lane->id = last_position + 1;
  }
  lane->end = ++last_position;
  own_ = {lane, last_position};
}

void Clock::add(const HostView& host) {
  if (!host.frontier || host.version <= host_version_) return;
  Stamps stamps = host.frontier->stamps();
  append_stamps(stamps, others_);
  others_ = Frontier::of(std::move(stamps));
  host_version_ = host.version;
}

}  // namespace gpumock::core
