// When the threads of a CUDA block go on: warp functions with their masks, and the barriers of the
// block and of its cluster.
#include <algorithm>

#include "engine/run/warp_functions.hpp"
#include "engine/run/worker.hpp"

namespace gpumock::engine {

// One round of deciding who goes on.
class Group::Warps {
 public:
  Warps(Group& group, Worker& worker)
      : group_(group), worker_(worker), plan_(group.code_->plan), at_(group.item_points()) {}

  bool release() {
    for (std::size_t first = 0; first < at_.size(); first += abi::warp_size) look_at_warp(first);
    std::ranges::for_each(at_barriers_.begin(), at_barriers_.begin() + waiting_warps_,
                          [&](const Arrival& arrival) { count(arrival); });
    if (released_ == 0 && !has_yielded_) release_past_ended_warps();
    return has_yielded_;
  }

  bool has_released_all() const { return released_ == at_.size(); }

 private:
  struct Arrival {
    std::size_t first = 0;
    std::uint32_t lanes = 0;
    unsigned barrier = 0;
    unsigned warps = 0;  // that it waits for; 0 for all
  };

  const Point& point_of(std::size_t item) const { return plan_.points[at_[item]]; }
  WarpSlots slots_of(std::size_t first) const {
    return {group_.part(exchanges) + first * plan_.exchange_bytes, plan_.exchange_bytes};
  }

  void let_go(std::size_t first, std::uint32_t lanes) {
    std::uint8_t* is_ready = &group_.is_ready_[first];
    for_each_lane(lanes, [&](unsigned lane) { is_ready[lane] = 1; });
    released_ += std::popcount(lanes);
  }

  template <typename Test>
  static std::uint32_t those_of(std::uint32_t lanes, Test test) {
    std::uint32_t found = 0;
    for_each_lane(lanes, [&](unsigned lane) { found |= (test(lane) ? 1U : 0U) << lane; });
    return found;
  }

  std::uint32_t at_earliest_point(std::size_t first, std::uint32_t lanes) const {
    std::uint16_t earliest = abi::end_point;
    for_each_lane(lanes, [&](unsigned lane) { earliest = std::min(earliest, at_[first + lane]); });
    return those_of(lanes, [&](unsigned lane) { return at_[first + lane] == earliest; });
  }

  void compute(std::size_t first, std::uint32_t lanes) {
    compute_warp_function(point_of(first + std::countr_zero(lanes)), slots_of(first), lanes);
    let_go(first, lanes);
    note_meeting(first, lanes);
  }

  // Code that names no mask relies on the whole warp running in step.
  void note_meeting(std::size_t first, std::uint32_t lanes) {
    const std::size_t end = std::min<std::size_t>(first + abi::warp_size, at_.size());
    if (lanes == UINT32_MAX || !point_of(first + std::countr_zero(lanes)).has_mask)
      return worker_.shadows.meet(first, end);
    for (std::size_t item = first; item < end; ++item) {
      if ((lanes >> (item - first) & 1) != 0 || at_[item] == abi::end_point)
        worker_.shadows.meet(item, item + 1);
    }
  }

  // The usual case: all lanes have ended, or are at one warp function or barrier.
  bool look_at_whole_warp(std::size_t first) {
    if (std::memcmp(&at_[first], &at_[first + 1], (abi::warp_size - 1) * sizeof at_[0]) != 0)
      return false;
    if (at_[first] == abi::end_point) return true;
    const Point& point = point_of(first);
    if (point.kind == Point::Kind::yield || point.kind >= Point::Kind::cluster_arrival)
      return false;
    std::uint32_t mask = UINT32_MAX;
    if (const WarpSlots slots = slots_of(first); point.has_mask)
      for_each_lane(UINT32_MAX, [&](unsigned lane) { mask &= slots.mask(lane); });
    if (mask != UINT32_MAX) return false;
    ++live_warps_;
    point.is_for_sub_group ? compute(first, UINT32_MAX) : arrive(first, UINT32_MAX, 0);
    return true;
  }

  void look_at_warp(std::size_t first) {
    const std::size_t size = std::min<std::size_t>(abi::warp_size, at_.size() - first);
    if (size == abi::warp_size && look_at_whole_warp(first)) return;
    const std::uint32_t live = those_of(UINT32_MAX >> (abi::warp_size - size), [&](unsigned lane) {
      return at_[first + lane] != abi::end_point;
    });
    if (live == 0) return;
    ++live_warps_;
    std::uint32_t polling = 0;
    std::uint32_t masked = 0;
    std::uint32_t converging = 0;
    std::uint32_t at_cluster = 0;
    for (std::uint32_t rest = live; rest != 0;) {
      const std::size_t one = first + std::countr_zero(rest);
      const std::uint32_t together =
          those_of(rest, [&](unsigned lane) { return at_[first + lane] == at_[one]; });
      rest &= ~together;
      const Point& point = point_of(one);
      if (point.kind == Point::Kind::yield) polling |= together;
      if (point.kind >= Point::Kind::cluster_arrival) at_cluster |= together;
      if (point.is_for_sub_group) (point.has_mask ? masked : converging) |= together;
    }
    const std::size_t before = released_;
    release_gathered(first, masked, live);
    if (at_cluster != 0) pass_cluster_barrier(first, at_cluster);
    // Lanes that have diverged come together again where those that are furthest behind catch up.
    if (converging != 0 && (released_ == before || polling != 0))
      compute(first, at_earliest_point(first, converging));
    let_go(first, polling);
    has_yielded_ = has_yielded_ || polling != 0;
    if (released_ != before || (at_cluster != 0 && masked == 0)) return;
    if (masked == 0) {
      const std::uint16_t point = at_[first + std::countr_zero(live)];
      return arrive(first, live,
                    those_of(live, [&](unsigned lane) { return at_[first + lane] != point; }));
    }
    const std::uint32_t stuck = at_earliest_point(first, masked);
    const std::size_t item = first + std::countr_zero(stuck);
    worker_.note({Fault::Kind::missed_warp_function}, point_of(item).location, item);
    compute(first, stuck);
  }

  // Lanes meet at any two functions of one kind, if they give the same mask. Those that have ended
  // hold up no others.
  void release_gathered(std::size_t first, std::uint32_t waiting, std::uint32_t live) {
    const WarpSlots slots = slots_of(first);
    while (waiting != 0) {
      const unsigned one = std::countr_zero(waiting);
      const Point& point = point_of(first + one);
      const std::uint32_t mask = slots.mask(one);
      const std::uint32_t met = those_of(waiting, [&](unsigned lane) {
        return slots.mask(lane) == mask && (at_[first + lane] == at_[first + one] ||
                                            (point_of(first + lane).kind == point.kind &&
                                             point_of(first + lane).identity == point.identity));
      });
      waiting &= ~met;
      if ((mask & live & ~met) == 0) compute(first, met);
    }
  }

  void pass_cluster_barrier(std::size_t first, std::uint32_t lanes) {
    std::uint32_t* counts = group_.arrival_counts() + named_barriers + first;
    const std::uint32_t passed = those_of(lanes, [&](unsigned lane) {
      if (point_of(first + lane).kind != Point::Kind::cluster_wait) {
        ++counts[lane];
        worker_.shadows.arrive_in_cluster(first, counts[lane]);
        return true;
      }
      if (counts[lane] > completed_in_cluster()) return false;
      worker_.shadows.pass_cluster_barrier(first, counts[lane]);
      return true;
    });
    let_go(first, passed);
    has_yielded_ = has_yielded_ || passed != lanes;
  }

  std::uint32_t completed_in_cluster() {
    if (completed_in_cluster_) return *completed_in_cluster_;
    std::uint32_t least = UINT32_MAX;
    for (std::size_t rank = 0; rank < device_code::volume_of(worker_.setting().cluster_size);
         ++rank) {
      if (!worker_.has_peer_started(rank)) least = 0;
      const Group* peer = worker_.peer(rank);
      for (std::size_t item = 0; peer && item < peer->items_; ++item) {
        if (peer->item_points()[item] != abi::end_point)
          least = std::min(least, peer->arrival_counts()[named_barriers + item]);
      }
    }
    return *(completed_in_cluster_ = least);
  }

  // A barrier counts whole warps. `others` are not at the first lane's.
  void arrive(std::size_t first, std::uint32_t lanes, std::uint32_t others) {
    const unsigned one = std::countr_zero(lanes);
    const Point& point = point_of(first + one);
    if (const std::size_t other = first + std::countr_zero(others); others != 0 && point.needs_all)
      worker_.note(
          {.kind = Fault::Kind::other_barrier, .other_location = &plan_.locations[point.location]},
          point_of(other).location, other);
    Arrival& arrival = at_barriers_[waiting_warps_++] = {first, lanes};
    if (point.kind == Point::Kind::barrier) return;
    arrival.barrier = slots_of(first).operand(one) % named_barriers;
    arrival.warps = slots_of(first).mask(one) / abi::warp_size;
  }

  void count(const Arrival& arrival) {
    std::uint32_t& passed = group_.arrival_counts()[arrival.barrier];
    if (point_of(arrival.first + std::countr_zero(arrival.lanes)).kind == Point::Kind::arrival) {
      ++passed;
      worker_.shadows.publish(arrival.first, /*is_for_all_groups=*/false);
      let_go(arrival.first, arrival.lanes);
    } else {
      waiting_at_[arrival.barrier] |= 1U << (&arrival - at_barriers_.data());
    }
    if (passed + std::popcount(waiting_at_[arrival.barrier]) >=
        (arrival.warps != 0 ? arrival.warps : live_warps_))
      open_barrier(arrival.barrier);
  }

  void open_barrier(unsigned barrier) {
    const std::uint32_t warps = std::exchange(waiting_at_[barrier], 0);
    group_.arrival_counts()[barrier] = 0;
    const auto for_each_summand = [&](auto visit) {
      for_each_lane(warps, [&](unsigned warp) {
        const Arrival& arrival = at_barriers_[warp];
        if (point_of(arrival.first + std::countr_zero(arrival.lanes)).kind ==
            Point::Kind::named_barrier)
          for_each_lane(arrival.lanes,
                        [&](unsigned lane) { visit(slots_of(arrival.first), lane); });
      });
    };
    std::uint32_t sum = 0;
    for_each_summand(
        [&](const WarpSlots& slots, unsigned lane) { sum += slots.get<std::uint32_t>(lane); });
    for_each_summand([&](const WarpSlots& slots, unsigned lane) { slots.set(lane, sum); });
    for_each_lane(
        warps, [&](unsigned warp) { let_go(at_barriers_[warp].first, at_barriers_[warp].lanes); });
    if (std::cmp_equal(std::popcount(warps), live_warps_)) return worker_.shadows.pass_barrier();
    for_each_lane(warps, [&](unsigned warp) {
      worker_.shadows.publish(at_barriers_[warp].first, /*is_for_all_groups=*/false);
    });
    for_each_lane(warps,
                  [&](unsigned warp) { worker_.shadows.acquire_all(at_barriers_[warp].first); });
  }

  // A barrier that lacks only warps that have ended opens too.
  void release_past_ended_warps() {
    const std::size_t ended = (at_.size() + abi::warp_size - 1) / abi::warp_size - live_warps_;
    for (const Arrival& arrival : std::span(at_barriers_).first(waiting_warps_)) {
      const std::size_t come =
          group_.arrival_counts()[arrival.barrier] + std::popcount(waiting_at_[arrival.barrier]);
      if (arrival.warps != 0 && come + ended >= arrival.warps) return open_barrier(arrival.barrier);
    }
    const auto [location, item] = group_.first_waiting();
    worker_.note({Fault::Kind::stuck_barrier}, location, item);
    worker_.end(Worker::Ending::fault);
  }

  Group& group_;
  Worker& worker_;
  const Plan& plan_;
  std::span<const std::uint16_t> at_;

  std::size_t released_ = 0;
  bool has_yielded_ = false;
  unsigned live_warps_ = 0;
  std::array<Arrival, 32> at_barriers_;
  std::size_t waiting_warps_ = 0;
  std::array<std::uint32_t, named_barriers> waiting_at_{};  // bits for at_barriers_
  std::optional<std::uint32_t> completed_in_cluster_;
};

bool Group::release_warps(Worker& worker) {
  common_point_.reset();
  is_ready_.assign(items_, 0);
  Warps warps(*this, worker);
  const bool has_yielded = warps.release();
  const auto at = item_points();
  if (warps.has_released_all() && std::ranges::equal(at.subspan(1), at.first(items_ - 1)))
    common_point_ = at[0];
  return has_yielded;
}

}  // namespace gpumock::engine
